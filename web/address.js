// What the page's address asks for.

/** What a sentence may put straight after a link. The hyphen and the underscore belong to base64url. */
const SENTENCE_END = /[.,;:!?'">*\p{Pe}\p{Pf}…。，、！？\s]+$/u;

/**
 * @param {URL} address
 * @returns {{scenes: string[], fragment: string, showsPanels: boolean}} `scenes` are the ways to read the scene's
 *   name, the likeliest first.
 */
export function readAddress({ search, hash }) {
    const trimmed = (text) => (text ?? '').replace(SENTENCE_END, '');
    // A form writes a space as a plus sign, but people who write a link by hand mean the sign.
    const [byHand, byForm] = [search.replaceAll('+', '%2B'), search].map((query) => new URLSearchParams(query));
    const readings = [byHand, byForm].flatMap((query) => [trimmed(query.get('scene')), query.get('scene')]);
    return {
        scenes: [...new Set(readings.filter(Boolean))],
        fragment: trimmed(new URLSearchParams(hash.slice(1)).get('view')),
        showsPanels: trimmed(byForm.get('panels')) !== 'off',
    };
}
