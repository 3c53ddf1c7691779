// The page: starts the viewer in a worker, and shows what that reports. Whatever comes from a file or
// from the address is only ever assigned to `textContent`.

import { readAddress } from './address.js';
import { canvasSize, followTyping, listen } from './input.js';
import * as lockers from './lockers.js';
import { plain } from './paths.js';
import { listenForFiles, pick } from './picker.js';

/**
 * @typedef {{kind: string, title: string, lines: string[]}} Notice
 * @typedef {[left: number, top: number, right: number, bottom: number]} Edges
 * @typedef {{state: string, title: string, notices: Notice[], picture: Edges, overlays: Edges[], hasUnsavedChanges: boolean,
 *   cursor: string, isTyping: boolean, copied: ?string, handled: number}} Frame
 */

/** @type {(id: string) => HTMLElement} */
const element = (id) => document.getElementById(id);

/** Chromium drops all but ten downloads in a second without a word, and a bake can have more files than that. */
const DOWNLOAD_GAP_MILLISECONDS = 150;

const { scenes, fragment, showsPanels } = readAddress(location);
const canvas = element('picture');

/** @type {?Worker} */
let worker = null;
let sent = 0;
let hasUnsavedChanges = false;
let shownNotices = '';
let isUnkept = false;
let downloadQueue = Promise.resolve();

/** @param {object} event As `PageEvent` in the viewer. */
function send(event) {
    worker?.postMessage(event);
    sent++;
    if (document.body.dataset.state === 'settled') document.body.dataset.state = 'drawing';
}

/** @param {{title: string, share: number, canStop: boolean}} progress A share of 0 is unknown. */
function showProgress({ title, share, canStop }) {
    element('progress-stop').hidden = !canStop;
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
    followTyping(isTyping);
    showNotices(notices.filter(({ kind }) => showsPanels || kind === 'Error'));
    placeNotices(frame);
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
    // The newest comes first, since those that do not fit are scrolled out of sight.
    element('notices').replaceChildren(...cards.reverse());
    element('notices').scrollTop = 0;
}

/** Keeps them in the lower half of the picture, and out of the way of a menu or a dialog. @param {Frame} frame */
function placeNotices({ picture: [left, top, right, bottom], overlays }) {
    const { style } = element('notices');
    const sizes = { left, bottom: innerHeight - bottom, maxWidth: right - left, maxHeight: (bottom - top) / 2 };
    for (const [name, size] of Object.entries(sizes)) style[name] = `${size}px`;
    const own = element('notices').getBoundingClientRect();
    const overlaps = ([left, top, right, bottom]) => left < own.right && right > own.left && top < own.bottom && bottom > own.top;
    style.visibility = overlays.some(overlaps) ? 'hidden' : '';
}

/** @param {{root: string, part: string, files: Map<string, Blob>}} change */
async function keep({ root, part, files }) {
    try {
        await lockers.keep(root, part, files);
        if (part === 'work') isUnkept = false;
    } catch (error) {
        // Without its sources a copy still opens, once the visitor has chosen them again.
        if (part !== 'work' || isUnkept) return;
        isUnkept = true;
        send({ type: 'unkept', cause: `The browser does not store it: ${error?.message || error?.name}` });
    }
}

/** @param {{message: string, canOpen?: boolean}} failure With `canOpen`, the viewer waits for files. */
function fail({ message, canOpen = false }) {
    document.body.dataset.state = 'failed';
    element('failure-message').textContent = plain(message);
    element('failure-open').hidden = !canOpen;
    element('failure-home').hidden = !worker || !scenes.length;
    element('failure-spare').hidden = !lockers.heldFiles().length;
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
    downloadQueue = downloadQueue.then(() => {
        const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(blob), download: name });
        link.click();
        setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
        return new Promise((resolve) => setTimeout(resolve, DOWNLOAD_GAP_MILLISECONDS));
    });
}

/** @param {{fragment: string, scene?: string}} link */
async function share({ fragment, scene }) {
    const address = new URL(location.href);
    if (scene) address.searchParams.set('scene', scene);
    else address.searchParams.delete('scene');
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
        keep,
        // At worst, it is offered once more.
        discard: ({ root }) => lockers.discard(root).catch(() => {}),
        release: ({ root }) => lockers.release(root),
        download,
        share,
        pick,
    };
    worker = new Worker('worker.js', { type: 'module' });
    worker.onmessage = ({ data }) => worker && handlers[data.type](data);
    worker.onerror = () => fail({ message: 'The viewer could not be downloaded or started.' });
    const surface = canvas.transferControlToOffscreen();
    const settings = { fragment, showsPanels, size: canvasSize(canvas), userAgent: navigator.userAgent };
    worker.postMessage({ type: 'start', surface, scenes, base: location.href, settings }, [surface]);
    // A page that is only a picture cannot offer them.
    const claimed = showsPanels ? lockers.claimAbandoned().catch(() => new Map()) : Promise.resolve(new Map());
    claimed.then((copies) => worker?.postMessage({ type: 'copies', copies }));
    listen(canvas, element('keyboard'), send);
    listenForFiles(send);
}

element('failure-retry').onclick = () => location.reload();
element('failure-open').onclick = () => pick({ title: 'Open a scene or a settings file', purpose: null });
element('failure-spare').onclick = () => lockers.heldFiles().forEach(download);
element('progress-stop').onclick = () => worker?.postMessage({ type: 'stop' });
addEventListener('beforeunload', (event) => hasUnsavedChanges && event.preventDefault());
// Another link to the same scene differs only there.
addEventListener('hashchange', () => location.reload());
start();
