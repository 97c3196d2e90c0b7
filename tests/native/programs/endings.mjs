// Works a little, says so on both streams, and ends as its argument says.
function spin(milliseconds) {
  for (const end = performance.now() + milliseconds; performance.now() < end;);
}

spin(100);
console.log('spun', process.env.NODE_OPTIONS);
process.stderr.write('a line with no end, then Debugger');
const ending = process.argv[2];
if (ending === 'exit') process.exit(3);
if (ending === 'throw') throw new Error('planted error');
if (ending === 'hang') spin(Infinity);
