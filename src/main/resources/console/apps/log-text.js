// The text of a log in its element. It is only added to and cut at the front, which leaves a selection where it is.

const MAX_CHARS = 300_000;
/** Cutting would move the lines of a reader who has scrolled up, so it waits until there are this many. */
const MAX_CHARS_WHILE_READ = 1_500_000;
const TERMINAL_CODES = /\x1b\[[0-9;?]*[A-Za-z]/g;

/** A carriage return starts a line again, as progress bars use it. */
const lastState = (line) => line.replace(TERMINAL_CODES, '').split('\r').findLast(Boolean) ?? '';

/** @returns {(more: string) => {length: number, trimmed: boolean}} appends, and keeps the end in view if it was */
export function logText(element) {
  const lines = element.appendChild(new Text());
  const lastLine = element.appendChild(new Text());
  let unfinished = '';
  let trimmed = false;

  return (more) => {
    const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 30;
    const parts = (unfinished + more).split('\n');
    const last = parts.pop();
    unfinished = last.slice(-MAX_CHARS);
    if (parts.length) lines.appendData(`${parts.map(lastState).join('\n')}\n`);
    const shown = lastState(unfinished);
    if (shown.startsWith(lastLine.data)) lastLine.appendData(shown.slice(lastLine.length));
    else lastLine.data = shown;
    const excess = lines.length - (atEnd ? MAX_CHARS : MAX_CHARS_WHILE_READ);
    if (excess > 0) lines.deleteData(0, lines.data.indexOf('\n', excess) + 1);
    trimmed ||= excess > 0 || shown.length === MAX_CHARS;
    if (atEnd) element.scrollTop = element.scrollHeight;
    return { length: lines.length + lastLine.length, trimmed };
  };
}
