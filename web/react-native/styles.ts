import { StyleSheet } from 'react-native';

export const COLUMN_PX = 8;
export const GRAPH_PX = 52;
export const PADDING_PX = 10;

export const styles = StyleSheet.create({
  panel: { padding: PADDING_PX, borderRadius: 10, backgroundColor: '#11141cf5' },
  titleBar: { flexDirection: 'row', flexWrap: 'wrap', alignItems: 'center', gap: 4 },
  button: {
    paddingHorizontal: 7,
    paddingVertical: 8,
    borderRadius: 5,
    backgroundColor: '#ffffff14',
  },
  grow: { flex: 1 },
  text: { color: '#c3c9d6', fontSize: 11 },
  strong: { color: '#ffffff', fontSize: 11, fontVariant: ['tabular-nums'] },
  heading: { marginTop: 8, marginBottom: 3, color: '#ffffff', fontSize: 11, fontWeight: '600' },
  notice: { marginTop: 8, color: '#f3d45c', fontSize: 11 },
  graph: {
    height: GRAPH_PX,
    flexDirection: 'row',
    justifyContent: 'flex-end',
    overflow: 'hidden',
    backgroundColor: '#ffffff0a',
  },
  column: { width: COLUMN_PX, paddingRight: 1, justifyContent: 'flex-end' },
  frozen: { backgroundColor: '#ffffff33' },
  line: {
    position: 'absolute',
    left: 0,
    right: 0,
    height: StyleSheet.hairlineWidth,
    backgroundColor: '#ffffff55',
    pointerEvents: 'none',
  },
  legend: { marginTop: 4, flexDirection: 'row', flexWrap: 'wrap', justifyContent: 'space-between' },
  entry: { height: 17, flexDirection: 'row', alignItems: 'center', gap: 6 },
  swatch: { width: 8, height: 8, borderRadius: 2 },
  result: { maxHeight: 160, marginTop: 8 },
});
