// Turns the pointer, fingers, keys and the canvas's size into the viewer's events.

/** @typedef {(event: object) => void} Send */

/** Pictures of each size take memory until the browser collects them, so a resize has to rest this long. */
const RESIZE_MILLISECONDS = 120;
/** With Ctrl or Cmd, the viewer takes only these. The browser keeps the rest. */
const SHORTCUTS = /^([adosyz]|Arrow.*|Backspace|Delete|Home|End)$/i;
const BROWSER_KEYS = /^(F[2-9]|F1\d|Dead|Process|Unidentified)$/;
const IS_MAC = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** Has the focus while text is edited. @type {HTMLTextAreaElement} */
let field;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {ResizeObserverSize} [exact] Its size in the device's pixels, where the browser tells that.
 * @returns {{pixels: number[], ratio: number}}
 */
export function canvasSize(canvas, exact) {
    const { width, height } = canvas.getBoundingClientRect();
    const ratio = devicePixelRatio;
    // An emulated device reports its host's pixels.
    const side = (css, known) => Math.max(1, Math.abs(known - css * ratio) <= 1 ? known : Math.round(css * ratio));
    return { pixels: [side(width, exact?.inlineSize), side(height, exact?.blockSize)], ratio };
}

/** @param {boolean} isTyping Whether one of the viewer's fields is being edited. */
export function followTyping(isTyping) {
    if (isTyping && document.activeElement === document.body) field.focus({ preventScroll: true });
    if (!isTyping) field.blur();
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLTextAreaElement} textField
 * @param {Send} send
 */
export function listen(canvas, textField, send) {
    field = textField;
    let held = '';
    /** @type {(source: MouseEvent | KeyboardEvent, event: object) => void} */
    const sendWithModifiers = ({ altKey: alt, ctrlKey: ctrl, shiftKey: shift, metaKey }, event) => {
        const modifiers = { type: 'modifiers', alt, ctrl, shift, command: IS_MAC ? metaKey : ctrl };
        if (JSON.stringify(modifiers) !== held) send(modifiers);
        held = JSON.stringify(modifiers);
        send(event);
    };
    listenToSize(canvas, send);
    listenToPointers(canvas, sendWithModifiers);
    listenToKeys(send, sendWithModifiers);
    for (const name of ['focus', 'blur']) {
        addEventListener(name, () => sendWithModifiers(new MouseEvent(name), { type: 'focus', focused: name === 'focus' }));
    }
}

/** @type {(canvas: HTMLCanvasElement, send: Send) => void} */
function listenToSize(canvas, send) {
    let [timer, exact] = [0, undefined];
    const later = () => {
        clearTimeout(timer);
        timer = setTimeout(() => send({ type: 'size', ...canvasSize(canvas, exact) }), RESIZE_MILLISECONDS);
    };
    new ResizeObserver(([entry]) => {
        exact = entry.devicePixelContentBoxSize?.[0];
        later();
    }).observe(canvas);
    const followRatio = () => {
        matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', followRatio, { once: true });
        later();
    };
    followRatio();
}

/** @type {(canvas: HTMLCanvasElement, send: (source: MouseEvent, event: object) => void) => void} */
function listenToPointers(canvas, send) {
    const phases = { pointerdown: 'start', pointermove: 'move', pointerup: 'end', pointercancel: 'cancel' };
    /** The bits of `buttons`, by the number of each button. */
    const bits = [1, 4, 2];
    let down = 0;
    for (const [name, phase] of Object.entries(phases)) {
        canvas.addEventListener(name, (event) => {
            const at = [event.clientX, event.clientY];
            if (phase === 'start' && event.isTrusted) canvas.setPointerCapture(event.pointerId);
            if (event.pointerType === 'touch') return send(event, { type: 'touch', at, finger: event.pointerId >>> 0, phase });
            send(event, { type: 'move', at });
            // A second button comes as a move.
            bits.forEach((bit, button) => {
                if ((down ^ event.buttons) & bit) send(event, { type: 'button', at, button, pressed: !(down & bit) });
            });
            down = event.buttons;
        });
    }
    canvas.addEventListener('pointerleave', (event) => event.pointerType !== 'touch' && send(event, { type: 'leave' }));
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
    const onWheel = (event) => {
        event.preventDefault();
        send(event, { type: 'wheel', by: [event.deltaX, event.deltaY], mode: event.deltaMode });
    };
    canvas.addEventListener('wheel', onWheel, { passive: false });
}

/** @type {(send: Send, sendWithModifiers: (source: KeyboardEvent, event: object) => void) => void} */
function listenToKeys(send, sendWithModifiers) {
    /** The page's own dialogs, buttons and selected text keep their keys. @type {() => boolean} */
    const isOurs = () => [document.body, field].includes(document.activeElement);
    for (const name of ['keydown', 'keyup']) {
        addEventListener(name, (event) => {
            const { key, code, repeat } = event;
            const pressed = name === 'keydown';
            if (pressed && (!isOurs() || event.isComposing || BROWSER_KEYS.test(key))) return;
            sendWithModifiers(event, { type: 'key', key, code, pressed, repeat });
            const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
            if (!pressed || (isShortcut && !SHORTCUTS.test(key))) return;
            event.preventDefault();
            if (!isShortcut && [...key].length === 1) send({ type: 'text', text: key });
        });
    }
    // Phones' keyboards, dead keys and input methods give text with no key.
    const takeText = (event) => {
        if (event.isComposing || !field.value) return;
        send({ type: 'text', text: field.value });
        field.value = '';
    };
    field.addEventListener('input', takeText);
    field.addEventListener('compositionend', takeText);
    field.addEventListener('beforeinput', ({ inputType }) => {
        if (inputType !== 'deleteContentBackward' || field.value) return;
        for (const pressed of [true, false]) send({ type: 'key', key: 'Backspace', code: '', pressed, repeat: false });
    });
    for (const type of ['copy', 'cut', 'paste']) {
        field.addEventListener(type, (event) => {
            event.preventDefault();
            send({ type, text: event.clipboardData.getData('text') });
        });
    }
}
