// An application's spec, as its owner and admins may see it.

import { request } from '../lib/api.js';
import { Editor } from '../lib/editor.js';
import { live, ONCE } from '../lib/live.js';
import { card } from '../lib/ui.js';
import { h } from '../lib/view.js';
import { appPath } from './parts.js';

/** In YAML, below a comment that names the secrets that were left out. */
export const specText = async (id, signal) => (await request('GET', appPath(id, '/spec'), { headers: { Accept: 'application/yaml' }, signal })).text();

export function Spec({ app }) {
  return live({ load: (signal) => specText(app.id, signal), everyMs: ONCE }, (text) =>
    card('Spec', h('small', null, 'With the changes made since its submission, and without its secrets.'), h(Editor, { label: 'Spec', text })));
}
