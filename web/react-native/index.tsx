// `gpulap/react-native`: the panel over a scene, which may run on another runtime.
import { useEffect, useMemo, useReducer, useState, type ReactElement } from 'react';
import { Pressable, ScrollView, Text, View, type StyleProp, type ViewStyle } from 'react-native';
import type { Profile } from '../api/types.js';
import { PanelModel, SIDES } from '../panel/model.js';
import { Graph } from './graph.js';
import { PADDING_PX, styles } from './styles.js';

export { localProfile, remoteProfile, serveProfile } from '../api/recording.js';
export type { Profile, TextChannel } from '../api/types.js';

const NARROW_PX = 400;

export interface GpuDebugPanelProps {
  /** From `localProfile` or `remoteProfile`. Keep it the same between renders. Empty until the scene exists. */
  scene: Profile | null | undefined;
  /** Receives the log, which the panel then does not show. */
  onLog?: (message: string) => unknown;
  /** Adds the Trace button, and receives the Chrome trace as JSON. */
  onTrace?: (message: string) => unknown;
  style?: StyleProp<ViewStyle>;
  /** Not used: the graphs are plain views, so they need no device and are never recorded. */
  device?: unknown;
}

function Button({
  text,
  label = text,
  onPress,
}: {
  text: string;
  label?: string;
  onPress: () => unknown;
}): ReactElement {
  return (
    <Pressable
      role="button"
      aria-label={label}
      hitSlop={4}
      onPress={() => void onPress()}
      style={styles.button}
    >
      <Text style={styles.strong}>{text}</Text>
    </Pressable>
  );
}

/** Records while it is mounted. */
function usePanelModel(scene: GpuDebugPanelProps['scene']): PanelModel | undefined {
  const model = useMemo(() => (scene ? new PanelModel(scene) : undefined), [scene]);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    if (!model) return undefined;
    void model.ask({ ask: 'start' });
    const stopWatching = model.watch(redraw);
    return () => {
      stopWatching();
      void model.ask({ ask: 'stop' });
    };
  }, [model]);
  return model;
}

export function GpuDebugPanel({ scene, onLog, onTrace, style }: GpuDebugPanelProps): ReactElement {
  const model = usePanelModel(scene);
  const [isOpen, setOpen] = useState(true);
  const [widthPx, setWidthPx] = useState(NARROW_PX);
  const isNarrow = widthPx < NARROW_PX;

  async function hand(
    ask: 'summary' | 'trace',
    receive: (message: string) => unknown,
  ): Promise<void> {
    const text = (await model?.ask({ ask }))?.text;
    if (text) receive(text);
  }

  function show(ask: 'capture' | 'measure' | 'summary'): void {
    setOpen(true);
    void model?.run(ask);
  }

  return (
    <View
      testID="gpulap-panel"
      style={[styles.panel, style]}
      onLayout={({ nativeEvent }) => {
        setWidthPx(nativeEvent.layout.width);
      }}
    >
      <View style={styles.titleBar}>
        <Button
          text={isOpen ? '▾' : '▸'}
          label={isOpen ? 'Collapse' : 'Expand'}
          onPress={() => {
            setOpen(!isOpen);
          }}
        />
        {isNarrow ? null : (
          <Text style={[styles.strong, styles.grow]} numberOfLines={1}>
            {model?.legend?.column ? `gpulap · ${model.status}` : 'gpulap'}
          </Text>
        )}
        <Button text={`Per ${model?.detail ?? 'dispatch'}`} onPress={() => model?.nextDetail()} />
        <Button
          text="Measure"
          onPress={() => {
            show('measure');
          }}
        />
        <Button
          text="Capture"
          onPress={() => {
            show('capture');
          }}
        />
        <Button text="Log" onPress={() => (onLog ? hand('summary', onLog) : show('summary'))} />
        {onTrace ? <Button text="Trace" onPress={() => hand('trace', onTrace)} /> : null}
      </View>
      {isOpen && model ? (
        <>
          {model.notice ? <Text style={styles.notice}>{model.notice}</Text> : null}
          {SIDES.map((side) => (
            <Graph
              key={side}
              model={model}
              side={side}
              widthPx={widthPx - 2 * PADDING_PX}
              isNarrow={isNarrow}
            />
          ))}
          {model.text ? (
            <ScrollView style={styles.result}>
              <Text selectable style={styles.strong}>
                {model.text}
              </Text>
            </ScrollView>
          ) : null}
        </>
      ) : null}
    </View>
  );
}
