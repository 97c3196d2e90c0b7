// One stacked graph with its title and legend, from plain views.
import { memo, type ReactElement } from 'react';
import { Pressable, Text, View } from 'react-native';
import type { Stack } from '../api/types.js';
import { colourOf, REFERENCE_LINES_MS, type PanelModel, type Side } from '../panel/model.js';
import { COLUMN_PX, GRAPH_PX, styles } from './styles.js';

const LEGEND_ROWS = 6;

const Column = memo(function Column({
  stack,
  scaleMs,
}: {
  stack: Stack;
  scaleMs: number;
}): ReactElement {
  // By colour, so that each part keeps its layer.
  const segments = [...stack.segments].sort((a, b) => (b.colour || 1e9) - (a.colour || 1e9));
  return (
    <>
      {segments.map(({ colour, ms }) => (
        <View
          key={colour}
          style={{ height: (GRAPH_PX * ms) / scaleMs, backgroundColor: colourOf(colour) }}
        />
      ))}
    </>
  );
});

interface GraphProps {
  model: PanelModel;
  side: Side;
  widthPx: number;
  isNarrow: boolean;
}

export function Graph({ model, side, widthPx, isNarrow }: GraphProps): ReactElement {
  const { bars, scaleMs } = model.graph(side, Math.floor(widthPx / COLUMN_PX));
  const stack = model.described?.[side];
  return (
    <View testID={`gpulap-${side}`}>
      <Text style={styles.heading} numberOfLines={1}>
        {stack?.title ?? side}
      </Text>
      <View style={styles.graph}>
        {bars.map((bar, index) =>
          bar ? (
            <Pressable
              key={bar.column}
              testID="gpulap-column"
              accessible={false}
              focusable={false}
              onPress={() => {
                model.freeze(model.frozen === bar.column ? undefined : bar.column);
              }}
              style={[styles.column, bar.column === model.frozen && styles.frozen]}
            >
              <Column stack={bar[side]} scaleMs={scaleMs} />
            </Pressable>
          ) : (
            <View key={`gap ${index}`} style={styles.column} />
          ),
        )}
        {REFERENCE_LINES_MS.map((ms) => (
          <View key={ms} style={[styles.line, { bottom: (GRAPH_PX * ms) / scaleMs }]} />
        ))}
      </View>
      <View style={styles.legend}>
        {stack?.segments.slice(0, LEGEND_ROWS).map(({ label, ms, colour }) => (
          <View key={colour} style={[styles.entry, { width: isNarrow ? '100%' : '48%' }]}>
            <View style={[styles.swatch, { backgroundColor: colourOf(colour) }]} />
            <Text style={[styles.text, styles.grow]} numberOfLines={1}>
              {label}
            </Text>
            <Text style={styles.strong}>{ms.toFixed(2)}</Text>
          </View>
        ))}
      </View>
    </View>
  );
}
