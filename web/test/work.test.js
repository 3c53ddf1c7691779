// Work that must not be lost in the page: saving and reopening, files that come later or change, and a crash.

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { PATIENCE, visit } from './browser.js';
import { hang, redirect } from './host.js';
import { browser, distance, host, index, scratch, vector, yard } from './site.js';

const MODEL = ['yard 1.obj', 'yard.mtl', 'maps/checks.png'];
const NO_TEXTURE = 'texture "maps/checks.png" was skipped';
/** The same yard, exported again with something that gives a warning. */
const [EXPORT, EXPORT_WARNING] = [`${yard['yard 1.obj']}l 1 3\n`, 'lines were skipped'];

/** Settings whose picture is done in one frame. */
const tiny = (scene, eye = '1.0, 2.0, 4.0') => `version = 2\nscene = "${scene}"\n[view]\neye = [${eye}]\ntarget = [0.0, 0.6, 0.0]
[voxels]\nresolution = 16\nquality = "low"\n[cones]\nbounces = 0\n[picture]\nscale = 0.25\nstill_frames = 1\n`;

/** Gives the file's path. */
function write(name, content) {
    mkdirSync(dirname(join(scratch, name)), { recursive: true });
    writeFileSync(join(scratch, name), content);
    return join(scratch, name);
}

/** What a visitor does. Each step waits until the page has come to rest. */
function visitor(page) {
    const rest = () => page.waitForFunction(() => document.body.dataset.state === 'settled');
    const press = (key) => page.keyboard.press(key).then(rest);
    const click = (x, y) => page.mouse.click(x, y).then(rest);
    const notices = () => page.locator('#notices').textContent();
    const drag = async (x, y, right, down) => {
        await page.mouse.move(x, y);
        await page.mouse.down().then(rest);
        await page.mouse.move(x + right, y + down).then(rest);
        await page.mouse.up().then(rest);
    };
    const choose = async (paths, input = '#files') => {
        await page.setInputFiles(input, paths);
        await page.waitForFunction((input) => !document.querySelector(input).value, input);
        await rest();
    };
    /** The settings that `act` downloads, and the sculpture that comes before them. */
    const download = async (act) => {
        let sculpture;
        const isSettings = (file) => file.suggestedFilename().endsWith('.toml') || !(sculpture = file);
        const [settings] = await Promise.all([page.waitForEvent('download', isSettings), act()]);
        return { name: settings.suggestedFilename(), text: readFileSync(await settings.path(), 'utf8'), sculpture };
    };
    const save = () => download(() => press('Control+s'));
    return { rest, press, click, notices, drag, choose, download, save };
}

test('however a scene arrives, its settings reopen with their view, and its files can be completed and reloaded', { timeout: 2 * PATIENCE }, async (t) => {
    // The File menu must fit below its button, or its entries move.
    const { page, context, said } = await visit(browser, { viewport: { width: 360, height: 310 } });
    const { rest, press, click, notices, drag, choose, download, save } = visitor(page);
    const reload = () => click(22, 14).then(() => page.mouse.click(60, 116));
    /** Saves, looks elsewhere, and opens what was saved. */
    const reopen = async (saving = save) => {
        await drag(20, 50, 30, 0);
        const saved = await saving();
        await drag(20, 50, 30, 0);
        await choose(write(`downloads/${saved.name}`, saved.text));
        assert.equal(await notices(), '');
        assert.ok(distance(vector((await save()).text, 'eye'), vector(saved.text, 'eye')) < 1e-6);
        return saved;
    };
    const saveAs = (name) => download(() => press('Control+s').then(() => page.keyboard.type(name)).then(() => press('Enter')));

    await t.test('by a link that is redirected, and ends a sentence', async () => {
        Object.assign(host.routes, { '/latest': redirect('/v+1/look.toml'), '/v+1/look.toml': tiny(MODEL[0]) });
        MODEL.forEach((name) => (host.routes[`/v+1/${encodeURI(name)}`] = yard[name]));
        await page.goto(`${index}?scene=/latest.`).then(rest);
        await page.getByRole('button', { name: 'Dismiss' }).click();
        assert.ok((await reopen()).text.includes(`scene = "${host.origin}/v+1/yard%201.obj"`));
    });

    await t.test('a reload downloads a new export, and can be stopped', async () => {
        const hanging = (host.routes['/v+1/yard%201.obj'] = hang());
        await reload();
        await hanging.begun;
        await page.getByRole('button', { name: 'Stop' }).click();
        await hanging.dropped;
        await page.getByText('yard 1.obj: the download was stopped').waitFor();
        host.routes['/v+1/yard%201.obj'] = EXPORT;
        await reload().then(rest);
        assert.match(await notices(), new RegExp(`^[^:]*${EXPORT_WARNING}`));
    });

    await t.test('in a folder', async () => {
        MODEL.forEach((name) => write(`house/models/${name}`, yard[name]));
        await choose(join(scratch, 'house'), '#folder');
        assert.equal((await reopen(() => saveAs('dusk'))).name, 'dusk.toml');
    });

    await t.test('as files, of which one comes later and one is exported again', async () => {
        await choose(MODEL.slice(0, 2).map((name) => write(`loose/${name}`, yard[name])));
        assert.ok((await notices()).includes(NO_TEXTURE));
        await choose(join(scratch, MODEL[2]));
        assert.equal(await notices(), '');
        await reopen(() => saveAs('noon'));

        const exported = write(`loose/${MODEL[0]}`, EXPORT);
        await reload().then(rest);
        assert.ok((await notices()).includes('yard 1.obj: it has changed since it was chosen'));
        await choose(exported);
        assert.match(await notices(), new RegExp(`^[^:]*${EXPORT_WARNING}[^"]*$`));
        assert.equal(await page.title(), 'noon.toml - voxcone');
    });

    await t.test('built in, by settings with the name of those that are saved first', async () => {
        // The dial of the sun.
        await drag(298, 92, 0, -25);
        await choose(write('other/noon.toml', tiny('builtin:cornell', '0.0, 1.0, 3.0')));
        assert.match((await download(() => press('Tab').then(() => press('Enter')))).text, /yard 1\.obj/);
        assert.match((await reopen()).text, /builtin:cornell/);
    });
    assert.deepEqual(said, []);
    await context.close();
});

test('a sculpture on a phone is safe from stray fingers, from a second save and from a crash', { timeout: 2 * PATIENCE }, async (t) => {
    const { page, context } = await visit(browser, { viewport: { width: 390, height: 660 }, hasTouch: true });
    const { rest, press, choose, download, save } = visitor(page);
    const screen = await context.newCDPSession(page);
    /** Each step has the places of the fingers that are down. */
    const gesture = async (...steps) => {
        for (const [step, places] of [...steps, []].entries()) {
            const type = places.length > (steps[step - 1]?.length ?? 0) ? 'touchStart' : places.length ? 'touchMove' : 'touchEnd';
            await screen.send('Input.dispatchTouchEvent', { type, touchPoints: places.map(([x, y], id) => ({ x, y, id })) }).then(rest);
        }
    };
    const stroke = (right) => gesture([[195, 195]], [[195 + right, 165]]);
    let saved;

    await t.test('notices keep off the panel and give way to a menu', async () => {
        write('tiny.toml', tiny(MODEL[0]));
        await page.goto(`${index}?scene=/scenes/tiny.toml`).then(rest);
        await press('6');
        const { y, height } = await page.locator('#notices').boundingBox();
        assert.ok(y > 195 && y + height <= 362, `${y}, ${height}`);
        await gesture([[22, 14]]);
        assert.ok(await page.locator('#notices').isHidden());
        await press('Escape');
        await page.getByRole('button', { name: 'Dismiss' }).click();
    });

    await t.test('each sculpture that is saved has a name of its own', async () => {
        await choose(['tiny.toml', ...MODEL].map((name) => join(scratch, name)));
        // The fewest elements, and Create.
        await gesture([[116, 452]]);
        await gesture([[34, 502]]);
        const first = await save();
        await stroke(-20);
        saved = await save();
        const names = [first, saved].map(({ sculpture }) => sculpture.suggestedFilename());
        assert.ok(names[0] !== names[1] && first.text.includes(names[0]) && saved.text.includes(names[1]), `${names}`);
    });

    await t.test('neither a pinch on the heap nor a scroll from a slider is an edit', async () => {
        await gesture([[195, 195]], [[192, 195]], [[192, 195], [230, 195]], [[180, 195], [240, 195]]);
        // From Squish.
        await gesture([[150, 565]], [[153, 540]], [[155, 500]]);
        assert.equal(await page.title(), 'tiny.toml - voxcone');
        const { text, sculpture } = await save();
        assert.ok(!sculpture && distance(vector(text, 'eye'), vector(saved.text, 'eye')) > 0.5);
    });

    await t.test('a page that runs out of memory offers its work, which no other tab takes or replaces', async () => {
        await stroke(20);
        const other = await context.newPage();
        await other.goto(new URL('style.css', index).href);
        const countCopies = async () => {
            const request = indexedDB.open('voxcone');
            await new Promise((resolve) => (request.onsuccess = resolve));
            const count = request.result.transaction('sources').objectStore('sources').count();
            return new Promise((resolve) => (count.onsuccess = () => resolve(count.result)));
        };
        while (!(await other.evaluate(countCopies)));
        const claimed = await other.evaluate(async () => {
            const lockers = await import('./lockers.js');
            const { size } = await lockers.claimAbandoned();
            await lockers.keep('/kept/00000000', 'sources', new Map());
            return size;
        });
        assert.equal(claimed, 0);

        await page.workers()[0].evaluate(() => void Promise.reject(new RangeError()));
        const rescued = await download(() => page.getByRole('button', { name: 'Download my work' }).click());
        await page.close();

        const next = await context.newPage();
        const again = visitor(next);
        await next.goto(`${index}?scene=/scenes/tiny.toml`).then(again.rest);
        await again.press('Enter');
        assert.equal(await next.title(), 'tiny.toml* - voxcone');
        const restored = await again.save();
        assert.ok(restored.text.includes('scene = "yard 1.obj"'), restored.text);
        const [before, atCrash, after] = await Promise.all([saved, rescued, restored].map(({ sculpture }) => sculpture.path().then(readFileSync)));
        assert.ok(after.equals(atCrash) && !after.equals(before));
        while ((await other.evaluate(countCopies)) !== 1);
    });
    await context.close();
});

test('a bake gives its device back, and is downloaded as a GLB with its light beside it', { timeout: PATIENCE }, async () => {
    // The tabs must fit side by side, and the Bake tab's buttons above the status bar.
    const { page, context, said } = await visit(browser, { viewport: { width: 840, height: 400 } });
    const { rest, press, click, notices } = visitor(page);
    write('coarse.toml', `${tiny(MODEL[0])}[bake]\ndensity = 2.0\npaths = 32\nprobe_spacing = 2.0\n`);
    await page.goto(`${index}?scene=/scenes/coarse.toml`).then(rest);
    const [worker] = page.workers();
    await worker.evaluate(() => {
        const { destroy } = GPUDevice.prototype;
        globalThis.destroyed = 0;
        GPUDevice.prototype.destroy = function () {
            globalThis.destroyed++;
            destroy.call(this);
        };
    });

    // The Bake tab, and then Bake the light.
    await click(814, 14);
    await click(560, 340);
    assert.doesNotMatch(await notices(), /failed|restarted/);
    assert.equal(await worker.evaluate(() => globalThis.destroyed), 1);

    const downloads = [];
    page.on('download', (file) => downloads.push(file));
    // Save the bake, under the name that is suggested. The GLB comes last.
    await click(670, 340);
    await press('Enter');
    while (!downloads.at(-1)?.suggestedFilename().endsWith('.glb')) await page.waitForEvent('download', { timeout: PATIENCE / 10 });
    const files = await Promise.all(downloads.map(async (file) => [file.suggestedFilename(), readFileSync(await file.path())]));
    const [, glb] = files.pop();
    assert.equal(glb.toString('latin1', 0, 4), 'glTF');
    const { nodes, extras } = JSON.parse(glb.toString('utf8', 20, 20 + glb.readUInt32LE(12)));
    const strings = (value) => (typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(strings));
    const named = new Set(strings([extras, ...nodes.map((node) => node.extras)]).map(decodeURIComponent));
    assert.deepEqual([...named].sort(), files.map(([name]) => name).sort());

    // The first level's offset and length follow the header. A texel has three mantissas of 9 bits, and their exponent.
    const [, map] = files.find(([name]) => name.endsWith('.lightmap-0.ktx2'));
    const texels = Array.from({ length: map.readUInt32LE(88) / 4 }, (_, place) => map.readUInt32LE(map.readUInt32LE(80) + 4 * place));
    const greens = texels.map((bits) => ((bits >>> 9) & 511) * 2 ** ((bits >>> 27) - 24) * extras.baked.intensity);
    const lit = greens.filter((luminance) => luminance > 1).length;
    assert.ok(lit >= 32, `${lit} of ${texels.length} texels are lit`);
    assert.deepEqual(said, []);
    await context.close();
});
