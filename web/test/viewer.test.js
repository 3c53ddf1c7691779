// Drives the built site in Chromium.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { PNG } from 'pngjs';
import { difference, launch, visit } from './browser.js';
import { browser, distance, host, index, native, scratch, SITE, vector, viewport, yard } from './site.js';

function assertLike(t, what, actual, expected) {
    const apart = difference(actual, expected);
    t.diagnostic(`${what}: ${(100 * apart).toFixed(2)}% apart`);
    assert.ok(apart < 0.05, `${what}: ${apart}`);
}

/** Presses Ctrl+S, and gives the settings file that is downloaded. */
async function save({ page, rest }, name) {
    const download = page.waitForEvent('download');
    await page.keyboard.press('Control+s');
    await rest();
    await page.keyboard.press('Enter');
    await (await download).saveAs(join(scratch, name));
    return readFileSync(join(scratch, name), 'utf8');
}

test('the whole download is at most 5 MB gzipped', (t) => {
    const bytes = readdirSync(SITE).reduce((sum, name) => sum + gzipSync(readFileSync(join(SITE, name))).length, 0);
    t.diagnostic(`${bytes} bytes`);
    assert.ok(bytes <= 5e6, `${bytes}`);
});

test('a built-in scene and a file give the native picture, before and after the camera moves', async (t) => {
    const tab = await visit(browser, { viewport });
    const { page, picture } = tab;
    await page.goto(`${index}?scene=builtin:cornell&panels=off`);
    const first = await picture();
    assertLike(t, 'the Cornell box', first, native('builtin:cornell'));

    await page.mouse.move(120, 90);
    await page.mouse.down();
    await page.mouse.move(170, 100, { steps: 2 });
    await page.mouse.up();
    const moved = await picture();
    assert.ok(difference(moved, first) > 0.1);
    await save(tab, 'moved.toml');
    assertLike(t, 'after orbiting', moved, native('moved.toml'));

    await page.setInputFiles('#files', Object.keys(yard).map((name) => join(scratch, name)));
    assertLike(t, 'a settings file, an OBJ and its texture', await picture(), native('yard.toml'));
    assert.deepEqual(tab.said, []);
    assert.deepEqual(tab.asked.filter((address) => !address.startsWith(`${host.origin}/some/folder/`)), []);
    await tab.context.close();
});

test('a light that is moved is asked about, saved, carried by a link, and outlives the device', async (t) => {
    const permissions = ['clipboard-read', 'clipboard-write'];
    const tab = await visit(browser, { viewport: { width: 640, height: 360 }, permissions });
    const { page, rest } = tab;
    const click = (x, y) => page.mouse.click(x, y).then(rest);
    await page.goto(`${index}?scene=/scenes/quick.toml`);
    await rest();
    // The Lights tab, whose dial lies in the picture's upper right corner.
    await page.keyboard.press('3');
    await rest();
    await page.mouse.move(246, 90);
    await page.mouse.down();
    await page.mouse.move(246, 58, { steps: 2 });
    await page.mouse.up();
    await rest();
    assert.equal(await page.title(), 'quick.toml* - voxcone');

    const question = page.waitForEvent('dialog');
    await page.close({ runBeforeUnload: true });
    assert.equal((await question).type(), 'beforeunload');
    await (await question).dismiss();
    assert.deepEqual(tab.said, []);

    await page.workers()[0].evaluate(() => host.canvas().getContext('webgpu').getConfiguration().device.destroy());
    await page.mouse.move(100, 100);
    await page.getByText('The graphics device was restarted; your edits are kept').waitFor();
    assert.equal(await rest(), 'settled');

    await page.getByRole('button', { name: 'Dismiss' }).click();
    // File, and then Copy link.
    await click(22, 14);
    await click(40, 238);
    const link = await page.evaluate(() => navigator.clipboard.readText());
    const download = page.waitForEvent('download');
    await page.keyboard.press('Control+s');
    await (await download).saveAs(join(scratch, 'relit.toml'));
    const relit = native('relit.toml', ['--bounces', '8']);
    assert.ok(difference(relit, native('yard.toml')) > 0.1);

    await page.setViewportSize(viewport);
    await page.goto(link.replace('?', '?panels=off&'));
    assertLike(t, 'the link', await tab.picture(), relit);
    assert.ok(host.requests.every((address) => !address.includes('view=')));
    await tab.context.close();
});

test('daylight is measured, and a picture and a sculpture are downloaded', async () => {
    const daylight = '[daylight]\nsite = { latitude = 50.0, longitude = 0.0, time = "2026-06-21T10:00+00:00" }';
    const quick = '[voxels]\nresolution = 32\nquality = "low"\n[cones]\nbounces = 0\n[picture]\nscale = 0.25\nstill_frames = 2';
    writeFileSync(join(scratch, 'day.toml'), `version = 2\nscene = "yard 1.obj"\n${quick}\n${daylight}\n`);
    writeFileSync(join(scratch, 'open.pts'), '0 50 0 0 1 0\n');
    const tab = await visit(browser, { viewport: { width: 800, height: 600 } });
    const { page, rest } = tab;
    const click = (x, y) => page.mouse.click(x, y).then(rest);
    const press = (key) => page.keyboard.press(key).then(rest);
    const downloaded = async (key) => {
        const download = page.waitForEvent('download', (file) => !file.suggestedFilename().endsWith('.toml'));
        await press(key);
        return readFileSync(await (await download).path());
    };
    await page.goto(`${index}?scene=/scenes/day.toml`);
    await rest();

    // The Daylight tab's "Measure at points" moves whenever a setting is added above it, so its request is made here.
    // The readings' legend then lies over the grey sky.
    await press('9');
    await page.evaluate(async () => (await import('./picker.js')).pick({ title: 'Sensors', purpose: 'Points' }));
    const picker = page.waitForEvent('filechooser');
    await page.click('#pick-files');
    await (await picker).setFiles(join(scratch, 'open.pts'));
    // The page can be at rest for a moment while it measures.
    let [red, green] = [0, 0];
    for (const end = Date.now() + 120e3; red <= green + 60 && Date.now() < end; await page.waitForTimeout(500)) {
        [red, green] = (await tab.picture()).data.subarray(4 * (74 * 800 + 200));
    }
    assert.ok(red > green + 60, `${red}, ${green}`);

    const names = [];
    page.on('download', (file) => names.push(file.suggestedFilename()));
    while (names.length < 2) {
        // File, and then Save the picture.
        await click(22, 14);
        await click(60, 203);
        const saved = PNG.sync.read(await downloaded('Enter'));
        assert.ok(saved.width > 400 && saved.data.some((value, index) => index % 4 === 0 && value > 100));
    }
    assert.deepEqual(names, ['day.picture-1.png', 'day.picture-2.png']);

    // A bake writes all its files at once, and can have more than the ten that Chromium takes in a second.
    const many = Array.from({ length: 12 }, (_, number) => `part-${number}.ktx2`);
    await page.workers()[0].evaluate((many) => many.forEach((name) => host.write(name, new Uint8Array(1))), many);
    for (const end = Date.now() + 30e3; names.length < 2 + many.length && Date.now() < end; ) await page.waitForTimeout(200);
    assert.deepEqual(new Set(names.slice(2)), new Set(many));

    // In the Sculpt tab: Create, and then a stroke on the heap.
    await press('6');
    await click(503, 170);
    const heap = await downloaded('Control+s');
    await page.mouse.move(230, 280);
    await page.mouse.down();
    await page.mouse.move(230, 230, { steps: 2 }).then(rest);
    await page.mouse.up();
    await rest();
    const swept = await downloaded('Control+s');
    assert.ok([heap, swept].every((file) => file.toString('latin1', 0, 4) === 'glTF') && !heap.equals(swept));
    assert.deepEqual(tab.said, []);
    await tab.context.close();
});

test('fingers orbit, pinch and pan, on a canvas that follows its size and its pixel ratio', async () => {
    const tab = await visit(browser, { viewport: { width: 150, height: 100 }, deviceScaleFactor: 2, hasTouch: true });
    const { page, rest } = tab;
    await page.goto(`${index}?scene=/scenes/quick.toml&panels=off`);
    await rest();
    await page.setViewportSize({ width: 100, height: 120 });
    await page.waitForFunction(() => picture.width === 200 && picture.height === 240);

    const screen = await tab.context.newCDPSession(page);
    const touch = (type, places) => {
        const touchPoints = places.map(([x, y], id) => ({ x, y, id }));
        return screen.send('Input.dispatchTouchEvent', { type, touchPoints }).then(rest);
    };
    const viewAfter = async (from, to) => {
        await touch('touchStart', from);
        await touch('touchMove', to);
        await touch('touchEnd', []);
        const download = page.waitForEvent('download');
        await page.keyboard.press('Control+s');
        const settings = readFileSync(await (await download).path(), 'utf8');
        const [eye, target] = [vector(settings, 'eye'), vector(settings, 'target')];
        const reach = distance(eye, target);
        return { eye, reach, forward: target.map((value, axis) => (value - eye[axis]) / reach) };
    };
    const orbited = await viewAfter([[30, 60]], [[80, 60]]);
    assert.ok(distance(orbited.eye, [1, 2, 4]) > 0.5 && Math.abs(orbited.eye[1] - 2) < 1e-3);
    const pinched = await viewAfter([[40, 60], [60, 60]], [[10, 60], [90, 60]]);
    assert.ok(Math.abs(pinched.reach / orbited.reach - 0.25) < 0.02, `${pinched.reach / orbited.reach}`);
    const panned = await viewAfter([[30, 30], [70, 30]], [[30, 90], [70, 90]]);
    assert.ok(panned.eye[1] - pinched.eye[1] > 0.2 * pinched.reach && distance(panned.forward, orbited.forward) < 1e-3);
    assert.deepEqual(tab.said, []);
    await tab.context.close();
});

test('each failure is told in plain text', async () => {
    const markup = '<img src=x id=injected>';
    writeFileSync(join(scratch, `${markup}.glb`), 'glTF and then nothing of use');
    const { page, rest, context } = await visit(browser, { viewport });
    const assertFails = async (query, expected) => {
        await page.goto(index + query);
        assert.equal(await rest(), 'failed');
        assert.match(await page.innerText('#failure'), expected);
        assert.equal(await page.locator('#injected').count(), 0);
    };
    await assertFails('?scene=/scenes/gone.glb', /gone\.glb: the download failed: .* 404/);
    await assertFails('?scene=builtin:cornell#view=AAAA', /the link is damaged/);
    await assertFails(`?scene=builtin:${markup}s`, /<img src=x id=injected>s: there is no such scene/);
    await assertFails(`?scene=/scenes/${markup}.glb`, /<img src=x id=injected>\.glb: /);

    // A dropped file then opens, and a broken one leaves it open.
    const drop = (files) =>
        page.evaluate((files) => {
            const dataTransfer = new DataTransfer();
            files.forEach(([name, text]) => dataTransfer.items.add(new File([text], name)));
            dispatchEvent(new DragEvent('drop', { dataTransfer }));
        }, files);
    await drop(Object.entries(yard).filter(([name]) => name.startsWith('yard')));
    await page.getByText('texture "maps/checks.png" was skipped').waitFor();
    await drop([[`${markup}.stl`, 'x']]);
    await page.getByText(`${markup}.stl: `).waitFor();
    assert.equal(await rest(), 'settled');
    assert.equal(await page.locator('#injected').count(), 0);

    await page.addInitScript(() => delete Navigator.prototype.gpu);
    await assertFails('', /has no WebGPU/);
    await context.close();
});

test('too little memory is told as such', async () => {
    const starved = await launch('--js-flags=--wasm-max-mem-pages=256');
    const { page, rest } = await visit(starved, { viewport });
    await page.goto(`${index}?scene=builtin:town`);
    assert.equal(await rest(), 'failed');
    assert.match(await page.innerText('#failure'), /too little memory/);
    await starved.close();
});
