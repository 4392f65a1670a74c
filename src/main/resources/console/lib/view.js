// Preact, which keeps elements across renders, so that scroll, focus and selection survive a refresh. Strings only
// ever become text nodes, so nothing that users write is parsed as HTML.

/** @typedef {Object | string | number | null | undefined | false | Child[]} Child */

// index.html loads the builds that set globals, since the module of hooks would need an import map: an inline script.
export const { render } = globalThis.preact;
export const { useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } = globalThis.preactHooks;

/**
 * Preact's `h`, with classes in the tag.
 * @param {string | Function} type a component, or a tag such as `div` or `span.muted.mono`
 * @param {Object | null} [props]
 * @param {...Child} children
 */
export function h(type, props, ...children) {
  if (typeof type !== 'string') return globalThis.preact.h(type, props, ...children);
  const [tag, ...classes] = type.split('.');
  const names = [...classes, props?.class].filter(Boolean).join(' ');
  return globalThis.preact.h(tag, { ...props, class: names || undefined }, ...children);
}

/** A ref that always holds the value of the latest render. */
export function useLatest(value) {
  const ref = useRef();
  ref.current = value;
  return ref;
}

/** Runs `start` now and whenever an input changes. Its signal aborts then, and when the component goes. */
export function useTask(start, inputs) {
  useLayoutEffect(() => {
    const task = new AbortController();
    start(task.signal);
    return () => task.abort();
  }, inputs);
}

/** Listens to the window. */
export function useEvent(name, handler) {
  const latest = useLatest(handler);
  useTask((signal) => addEventListener(name, (event) => latest.current(event), { signal }), [name]);
}

/** Renders again at each such event of the window. The result changes each time. */
export function useEventCount(name) {
  const [count, setCount] = useState(0);
  useEvent(name, () => setCount((before) => before + 1));
  return count;
}

export function useWidth(ref) {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current;
    const resizes = new ResizeObserver(() => requestAnimationFrame(() => setWidth(element.clientWidth)));
    resizes.observe(element);
    setWidth(element.clientWidth);
    return () => resizes.disconnect();
  }, []);
  return width;
}
