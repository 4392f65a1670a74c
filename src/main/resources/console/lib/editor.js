// CodeMirror, for specs and queue files.

import '../webjars/codemirror/lib/codemirror.js';
import '../webjars/codemirror/mode/xml/xml.js';
import '../webjars/codemirror/mode/yaml/yaml.js';
import { h, useLatest, useLayoutEffect, useRef } from './view.js';

export const EDITOR_KEYS = 'Tab indents, and Esc leaves the editor.';

const submitButton = (editor) => editor.getWrapperElement().closest('form').querySelector('[type=submit]');
const submit = (editor) => submitButton(editor).click();
const KEYS = {
  Tab: (editor) => editor.execCommand(editor.somethingSelected() ? 'indentMore' : 'insertSoftTab'),
  'Shift-Tab': 'indentLess',
  Esc: (editor) => submitButton(editor).focus(),
  'Ctrl-Enter': submit,
  'Cmd-Enter': submit,
};

/** As the editor gives a text back. */
export const withPlainLineEnds = (text) => text.replace(/\r\n?/g, '\n');

/**
 * With `onchange` it belongs in a form, which Ctrl+Enter submits. Without, it only shows the text.
 * @param {{label: string, text: string, onchange?: (text: string) => void, refusal?: ?Error}} props If the `refusal`
 *     names a line, that is marked and brought into view
 */
export function Editor({ label, text, onchange, refusal }) {
  const box = useRef();
  const editor = useRef();
  const changed = useLatest(onchange);
  const mode = /^\s*</.test(text) ? 'xml' : 'yaml';

  useLayoutEffect(() => {
    editor.current = globalThis.CodeMirror(box.current, {
      value: text, mode, screenReaderLabel: label, lineNumbers: true, indentUnit: 2, tabSize: 2,
      readOnly: !onchange, extraKeys: onchange ? KEYS : { Tab: false, 'Shift-Tab': false },
    });
    editor.current.on('change', () => changed.current?.(editor.current.getValue()));
  }, []);

  useLayoutEffect(() => editor.current.setOption('mode', mode), [mode]);

  // A text that comes from elsewhere replaces the editor's, and is no edit of the user's.
  useLayoutEffect(() => {
    if (withPlainLineEnds(text) === editor.current.getValue()) return;
    changed.current = null;
    editor.current.setValue(text);
    changed.current = onchange;
  }, [text]);

  useLayoutEffect(() => {
    const named = Number(refusal?.message.match(/\bline (\d+)/)?.[1]);
    if (!named) return undefined;
    const line = Math.min(named, editor.current.lineCount()) - 1;
    const marked = editor.current.addLineClass(line, 'wrap', 'refused-line');
    editor.current.focus();
    editor.current.setCursor(line);
    editor.current.scrollIntoView({ line, ch: 0 }, box.current.clientHeight / 3);
    return () => editor.current.removeLineClass(marked, 'wrap', 'refused-line');
  }, [refusal]);

  return h('div.editor', { ref: box, class: !onchange && 'read-only' });
}
