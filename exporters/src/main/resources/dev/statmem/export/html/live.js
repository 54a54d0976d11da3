// What only a page from the running program can do.

import {byId} from './dom.js';

/** @param {string} text */
function showStatus(text) {
  byId('live-status').hidden = false;
  byId('live-status').textContent = text;
}

/** Replaces the page without a new address, so that a reload doesn't pause the program again. */
async function findHolders() {
  const address = new URL(location.href);
  address.searchParams.delete('seconds');
  address.searchParams.set('holders', '1');
  address.username = address.password = '';
  showStatus('Searching. The program is paused meanwhile.');
  try {
    const answer = await fetch(address);
    const text = await answer.text();
    if (!answer.ok) {
      showStatus(text);
      return;
    }
    const fragment = new URLSearchParams(location.hash.slice(1));
    fragment.set('view', 'growth');
    history.replaceState(null, '', `#${fragment}`);
    document.open();
    document.write(text);
    document.close();
  } catch {
    showStatus('The program did not answer.');
  }
}

export function connectLive() {
  const {source} = document.body.dataset;
  const button = byId('find-holders');
  button.hidden = source === 'FILE';
  button.onclick =
    source === 'LIVE_WITH_HOLDERS'
      ? findHolders
      : () => showStatus('The holder search is off. Start the agent with http-holders=true.');
}
