// What the charts that draw on a canvas share.

const COLOURS = { info: 'info', ok: 'ok', warn: 'warn', bad: 'bad', plain: 'muted', text: 'text' };

/** Clears the canvas at this size in CSS pixels, and gives its pen and the theme's colours by tone. */
export function startDrawing(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.height = `${height}px`;
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  // A canvas cannot use the stylesheet's variables, so each is resolved through its own colour.
  const colours = Object.fromEntries(Object.entries(COLOURS).map(([tone, variable]) => {
    canvas.style.color = `var(--${variable})`;
    return [tone, getComputedStyle(canvas).color];
  }));
  return { pen, colours };
}
