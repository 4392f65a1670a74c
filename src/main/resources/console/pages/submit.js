import { SpecForm } from '../apps/spec-form.js';
import { post } from '../lib/api.js';
import { card, empty, heading } from '../lib/ui.js';
import { h } from '../lib/view.js';

const EXAMPLE = `name: hello
tasks:
  - name: greet
    count: 3
    command: echo "hello from task $HEDDLE_TASK_INDEX"
    resources: {memory: 256Mi, vcores: 0.5}
`;

/** @param {import('../main.js').Page} page */
export default function Submit({ me }) {
  const send = (text, headers) => post('/apps', text, { headers });
  return [
    heading('Submit'),
    me.role === 'VIEWER'
      ? card(null, null, empty('Not allowed', 'A viewer’s token changes nothing. Sign in as a user to submit.'))
      : h(SpecForm, { name: 'submit', initial: EXAMPLE, confirm: 'Submit', me, send }),
  ];
}
