// What a user has typed in an editor and not yet sent. It outlasts a visit to another page, and a reload.

import { useState } from './view.js';

const PREFIX = 'heddle.draft.';
/** Browsers write a tab's storage to disk, so a text with a secret field, or a URL's password or query, stays in memory. */
const SECRET = /secret|credentials|serviceData|:\/\/\S{0,2048}[@?]/i;

const drafts = new Map();
/** The places whose text a reload would lose. */
const unstored = new Set();

addEventListener('beforeunload', (event) => unstored.size > 0 && event.preventDefault());

/**
 * @param {string} name among all drafts of the tab
 * @returns {[{text?: string}, (changes: Object) => void, () => void]} the draft, which is empty at first, and functions
 *     that change and discard it
 */
export function useDraft(name) {
  const place = PREFIX + name;
  const read = () => drafts.get(place) ?? JSON.parse(sessionStorage.getItem(place)) ?? {};
  const [draft, setDraft] = useState(read);

  function change(changes) {
    store(place, { ...read(), ...changes });
    setDraft(read());
  }

  function discard() {
    forget(place);
    setDraft({});
  }

  return [draft, change, discard];
}

/** Drafts may hold secrets, so they go with the token. */
export function forgetDrafts() {
  Object.keys(sessionStorage).filter((place) => place.startsWith(PREFIX)).forEach(forget);
}

function store(place, draft) {
  drafts.set(place, draft);
  unstored.add(place);
  // The other fields matter more than the text, which may be larger than the tab's storage.
  sessionStorage.setItem(place, JSON.stringify({ ...draft, text: undefined }));
  if (SECRET.test(draft.text)) return;
  try {
    sessionStorage.setItem(place, JSON.stringify(draft));
    unstored.delete(place);
  } catch {
    // Leaving the console asks first.
  }
}

function forget(place) {
  drafts.delete(place);
  unstored.delete(place);
  sessionStorage.removeItem(place);
}
