// Baked scenes in three.js, against the native program's pictures. `scripts/test-web` sets VOXCONE, that program.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { PNG } from 'pngjs';
import { difference, launch, visit } from './browser.js';
import { serve } from './host.js';

const SIDE = 128;
/** Under it, only the lamps and what is near them are brighter than white. */
const EXPOSURE = 0.002;
const RADIUS = 0.2;
const folder = (path) => fileURLToPath(new URL(path, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'voxcone-three-'));
copyFileSync(folder('../../tests/fixtures/bulb.toml'), join(scratch, 'bulb.toml'));
const host = await serve({ '/three/': folder('../three/'), '/scenes/': scratch, '/stored/': folder('../../tests/baked-1/') });
const browser = await launch();
after(() => browser.close().then(() => rmSync(scratch, { recursive: true })));

const voxcone = (line, ...more) => execFileSync(process.env.VOXCONE, [...line.split(' '), ...more], { cwd: scratch, stdio: 'pipe' });
const linear = (byte) => (byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);

/** Exposed RGBA, row by row from the top. */
function native(scene) {
    voxcone(`render ${scene} --size ${SIDE}x${SIDE} --exposure ${EXPOSURE} --tone-map clip -o native.png`);
    return Array.from(PNG.sync.read(readFileSync(join(scratch, 'native.png'))).data, linear);
}

/** The box with its bulb and a white ball. */
function withBall(place) {
    const [rings, lines] = [24, []];
    for (let ring = 0; ring <= rings; ring++) {
        for (let step = 0; step < 2 * rings; step++) {
            const [down, around] = [(Math.PI * ring) / rings, (Math.PI * step) / rings];
            const way = [Math.sin(down) * Math.cos(around), Math.cos(down), Math.sin(down) * Math.sin(around)];
            const at = (ring, step) => 1 + 2 * rings * ring + (step % (2 * rings));
            lines.unshift(`v ${way.map((part, axis) => place[axis] + RADIUS * part).join(' ')}`);
            if (ring) lines.push(`f ${at(ring - 1, step)} ${at(ring - 1, step + 1)} ${at(ring, step + 1)} ${at(ring, step)}`);
        }
    }
    writeFileSync(join(scratch, 'ball.obj'), `mtllib ball.mtl\nusemtl Ball\n${lines.join('\n')}\n`);
    writeFileSync(join(scratch, 'ball.mtl'), 'newmtl Ball\nKd 0.7 0.7 0.7\nKs 0 0 0\nillum 1\n');
    return 'bulb.toml ball.obj';
}

/** The same from three.js, once for each of `balls`: null, or a ball's place and its material. */
async function drawn(address, balls) {
    const { page, said, context } = await visit(browser);
    await page.goto(`${host.origin}/three/index.html?scene=none`);
    const pictures = await page.evaluate(async ({ address, balls, SIDE, EXPOSURE, RADIUS }) => {
        const [THREE, { loadBaked }] = await Promise.all([import('three'), import('./baked.js')]);
        const level = await loadBaked(address);
        const [scene, [camera], renderer] = [new THREE.Scene().add(level.scene), level.cameras, new THREE.WebGLRenderer()];
        renderer.shadowMap.enabled = true;
        const side = 4 * SIDE;
        const [target, pixels] = [new THREE.WebGLRenderTarget(side, side, { type: THREE.FloatType }), new Float32Array(4 * side * side)];
        const ball = new THREE.Mesh(new THREE.SphereGeometry(RADIUS, 48, 24));
        scene.add(ball);
        renderer.setRenderTarget(target);
        return balls.map((wanted) => {
            ball.visible = !!wanted;
            ball.position.fromArray(wanted?.place ?? [0, 0, 0]);
            ball.material = new THREE.MeshPhysicalMaterial({ specularIntensity: 0, ...wanted?.material });
            ball.material.color.setScalar(0.7);
            level.reflect(ball);
            renderer.render(scene, camera);
            renderer.readRenderTargetPixels(target, 0, 0, side, side, pixels);
            const means = Array(4 * SIDE * SIDE).fill(0);
            pixels.forEach((value, index) => {
                const [x, y] = [(index >> 2) % side, side - 1 - Math.floor(index / (4 * side))];
                means[4 * ((y >> 2) * SIDE + (x >> 2)) + (index % 4)] += (value * EXPOSURE) / 16;
            });
            return means.map((mean) => Math.min(mean, 1));
        });
    }, { address, balls, SIDE, EXPOSURE, RADIUS });
    assert.deepEqual(said.filter((line) => /THREE|GL_INVALID/.test(line)), []);
    await context.close();
    return pictures;
}

/** The differences of blocks of 4 × 4 pixels, as a share of the expected light, where `counts` holds at a block's middle. */
function apart(actual, expected, counts = () => true) {
    const blocks = (picture) => {
        const data = Array(SIDE * SIDE / 4).fill(0);
        picture.forEach((value, index) => {
            const [x, y] = [((index >> 2) % SIDE) >> 2, Math.floor(index / (4 * SIDE)) >> 2];
            if (counts(4 * x + 2, 4 * y + 2)) data[y * SIDE + 4 * x + (index % 4)] += value;
        });
        return { data };
    };
    return difference(blocks(actual), blocks(expected));
}

/** The pixel at which the box's camera sees a point, and the pixels in a metre there. */
function pixelOf([x, y, z]) {
    const scale = SIDE / 2 / Math.tan((19.5 * Math.PI) / 180) / (3.8 - z);
    return [SIDE / 2 + x * scale, SIDE / 2 - (y - 1) * scale, scale];
}

function assertWithin(t, what, found, limit) {
    t.diagnostic(`${what}: ${(100 * found).toFixed(1)}% apart`);
    assert.ok(found < limit, `${what}: ${found}`);
}

test('the baked Cornell box is the rendered one, and shows in a mirror ball', async (t) => {
    voxcone('bake builtin:cornell --reflection 0,1.2,0.4 -o', 'box #1.glb');
    const mirror = { place: [0, 1.2, 0.4], material: { metalness: 1, roughness: 0.1 } };
    const [empty, mirrored] = await drawn('/scenes/box%20%231.glb', [null, mirror]);
    assertWithin(t, 'the box', apart(empty, native('builtin:cornell')), 0.05);
    const [x, y, scale] = pixelOf(mirror.place);
    const at = (across, up) => mirrored.slice(4 * (Math.round(y - up * RADIUS * scale) * SIDE + Math.round(x + across * RADIUS * scale)));
    const [left, right, middle] = [at(-0.75, 0), at(0.75, 0), at(0, 0)];
    assert.ok(left[0] > 3 * left[1] && right[1] > 2 * right[0], 'the red wall shows on the left, and the green on the right');
    assert.ok(middle[1] < 0.1 * right[1], 'the open front shows in the middle');
});

test('a bulb counts once, whether its first light is baked or drawn, and the probes light a ball that moves', async (t) => {
    const [expected, places] = [native('bulb.toml'), [[-0.3, 1.1, 0.35], [0.45, 1.15, 0.1]]];
    voxcone('bake bulb.toml -o bulb.glb');
    const [empty, ...moved] = await drawn('/scenes/bulb.glb', [null, ...places.map((place) => ({ place }))]);
    assertWithin(t, 'the box', apart(empty, expected), 0.05);
    const errors = places.map((place, step) => {
        const [x, y, scale] = pixelOf(place);
        const isOnBall = (column, row) => Math.hypot(column - x, row - y) < RADIUS * scale - 2.5;
        return apart(moved[step], native(withBall(place)), isOnBall);
    });
    t.diagnostic(`at each place: ${errors.map((error) => error.toFixed(3))}`);
    assertWithin(t, 'the ball, on average', errors.reduce((sum, error) => sum + error) / errors.length, 0.15);
    voxcone('bake bulb.toml --direct --texel-density 20 --texel-paths 32 --probe-spacing 1 -o direct.glb');
    assertWithin(t, 'with --direct', apart((await drawn('/scenes/direct.glb', [null]))[0], expected), 0.05);
});

test('the example page shows a stored bake of version 1, and says what is wrong with another file', async () => {
    const { page } = await visit(browser, { viewport: { width: 200, height: 200 } });
    const open = async (address) => {
        await page.goto(`${host.origin}/three/index.html?scene=${address}`);
        await page.waitForFunction(() => !document.querySelector('p').textContent.startsWith('Loading'));
        return page.innerText('p');
    };
    assert.equal(await open('/stored/box.glb'), 'Drag to orbit');
    const { data } = PNG.sync.read(await page.screenshot());
    const [left, right] = [15, 185].map((x) => data.subarray(4 * (200 * 100 + x)));
    assert.ok(left[0] > 60 && left[0] > 2 * left[1] && right[1] > 60 && right[1] > 1.5 * right[0], `${[left, right].map((pixel) => pixel.slice(0, 3))}`);
    voxcone('export builtin:cornell -o plain.glb');
    assert.match(await open('/scenes/plain.glb'), /was not written by voxcone bake/);
});
