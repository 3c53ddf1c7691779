// The page: starts the viewer in a worker, and shows what that reports. Whatever comes from a file or
// from the address is only ever assigned to `textContent`.

import { canvasSize, followTyping, listen } from './input.js';
import { listenForFiles, pick } from './picker.js';

/**
 * @typedef {{kind: string, title: string, lines: string[]}} Notice
 * @typedef {{state: string, title: string, notices: Notice[], hasUnsavedChanges: boolean, cursor: string,
 *   isTyping: boolean, copied: ?string, handled: number}} Frame
 */

/** @type {(id: string) => HTMLElement} */
const element = (id) => document.getElementById(id);

/** Without the folders that only `files.js` knows of. @type {(text: string) => string} */
const plain = (text) => text.replace(/^\/(files\/|link(?=\/))/gm, '');

const query = new URLSearchParams(location.search);
const showsPanels = query.get('panels') !== 'off';
const canvas = element('picture');

/** @type {?Worker} */
let worker = null;
let sent = 0;
let hasUnsavedChanges = false;
let shownNotices = '';
/** Unsaved settings, for when the viewer stops. @type {?{name: string, text: string}} */
let spare = null;

/** @param {object} event As `PageEvent` in the viewer. */
function send(event) {
    worker?.postMessage(event);
    sent++;
    if (document.body.dataset.state === 'settled') document.body.dataset.state = 'drawing';
}

/** @param {{title: string, share: number}} progress A share of 0 is unknown. */
function showProgress({ title, share }) {
    element('progress-title').textContent = title;
    if (share > 0) element('progress-bar').value = share;
    else element('progress-bar').removeAttribute('value');
    element('progress').hidden = false;
    if (!element('failure').hidden) document.body.dataset.state = 'loading';
    element('failure').hidden = true;
}

/** @param {Frame} frame */
function showFrame({ state, title, notices, cursor, isTyping, copied, handled, ...frame }) {
    document.body.dataset.state = state === 'settled' && handled < sent ? 'drawing' : state;
    document.title = title;
    canvas.style.cursor = cursor;
    element('progress').hidden = state !== 'loading';
    hasUnsavedChanges = frame.hasUnsavedChanges;
    if (!hasUnsavedChanges) spare = null;
    followTyping(isTyping);
    showNotices(notices.filter(({ kind }) => showsPanels || kind === 'Error'));
    if (copied) navigator.clipboard?.writeText(copied).catch(() => {});
}

/** @param {Notice[]} notices */
function showNotices(notices) {
    if (JSON.stringify(notices) === shownNotices) return;
    shownNotices = JSON.stringify(notices);
    const cards = notices.map(({ kind, title, lines }) => {
        const card = element('notice').content.firstElementChild.cloneNode(true);
        card.classList.add(kind);
        card.querySelector('h2').textContent = title;
        card.querySelector('p').textContent = plain(lines.join('\n'));
        card.querySelector('button').onclick = () => send({ type: 'dismiss', kind });
        return card;
    });
    element('notices').replaceChildren(...cards);
}

/** @param {{message: string, canOpen?: boolean}} failure With `canOpen`, the viewer waits for files. */
function fail({ message, canOpen = false }) {
    document.body.dataset.state = 'failed';
    element('failure-message').textContent = plain(message);
    element('failure-open').hidden = !canOpen;
    element('failure-home').hidden = !worker || !query.has('scene');
    element('failure-spare').hidden = !spare;
    element('failure').hidden = false;
    element('progress').hidden = true;
    showNotices([]);
    if (!canOpen) {
        worker?.terminate();
        worker = null;
    }
}

/** @param {{name: string, blob: Blob}} file */
function download({ name, blob }) {
    const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(blob), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {{fragment: string, builtin?: string}} link */
async function share({ fragment, builtin }) {
    const address = new URL(location.href);
    if (builtin) address.searchParams.set('scene', builtin);
    address.hash = `view=${fragment}`;
    history.replaceState(null, '', address);
    try {
        await navigator.clipboard.writeText(address.href);
    } catch {
        // Some browsers allow it only during a click.
        element('link-text').value = address.href;
        element('link').showModal();
        element('link-text').select();
    }
}

function start() {
    if (!navigator.gpu) {
        const message = isSecureContext
            ? 'This browser has no WebGPU. Try a current Chrome, Edge, Firefox or Safari.'
            : 'Browsers give WebGPU only to pages that are served over HTTPS, or from localhost.';
        return fail({ message });
    }
    const handlers = {
        progress: showProgress,
        frame: showFrame,
        failed: fail,
        spare: (settings) => (spare = settings),
        download,
        share,
        pick,
    };
    worker = new Worker('worker.js', { type: 'module' });
    worker.onmessage = ({ data }) => worker && handlers[data.type](data);
    worker.onerror = () => fail({ message: 'The viewer could not be downloaded or started.' });
    const surface = canvas.transferControlToOffscreen();
    const settings = {
        fragment: new URLSearchParams(location.hash.slice(1)).get('view') ?? '',
        showsPanels,
        size: canvasSize(canvas),
        userAgent: navigator.userAgent,
    };
    worker.postMessage({ type: 'start', surface, scene: query.get('scene'), base: location.href, settings }, [surface]);
    listen(canvas, element('keyboard'), send);
    listenForFiles(send);
}

element('failure-retry').onclick = () => location.reload();
element('failure-open').onclick = () => pick({ title: 'Open a scene or a settings file', purpose: null });
element('failure-spare').onclick = () => download({ name: spare.name, blob: new Blob([spare.text]) });
addEventListener('beforeunload', (event) => hasUnsavedChanges && event.preventDefault());
// Another link to the same scene differs only there.
addEventListener('hashchange', () => location.reload());
start();
