// The built site on a host, a small scene beside it, and a browser. `scripts/test-web` sets SITE and VOXCONE,
// the native program.

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { PNG } from 'pngjs';
import { launch } from './browser.js';
import { serve } from './host.js';

export const { SITE, VOXCONE } = process.env;
export const viewport = { width: 240, height: 180 };
export const scratch = mkdtempSync(join(tmpdir(), 'voxcone-web-'));
export const host = await serve({ '/some/folder/': SITE, '/scenes/': scratch });
export const index = `${host.origin}/some/folder/index.html`;
export const browser = await launch();
after(() => browser.close().then(() => rmSync(scratch, { recursive: true })));

// A red wall and a floor with a checked texture, under the default sun and sky.
const checks = new PNG({ width: 2, height: 2 });
checks.data.set([230, 230, 230, 255, 40, 90, 200, 255, 40, 90, 200, 255, 230, 230, 230, 255]);
export const yard = {
    'yard 1.obj': `mtllib yard.mtl\nv -2 0 2\nv 2 0 2\nv 2 0 -2\nv -2 0 -2\nv -2 2 -2\nv 2 2 -2\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
usemtl floor\nf 1/1 2/2 3/3 4/4\nusemtl wall\nf 4 3 6 5\n`,
    'yard.mtl': 'newmtl floor\nKd 1 1 1\nmap_Kd maps/checks.png\nnewmtl wall\nKd 0.8 0.1 0.1\n',
    'maps/checks.png': PNG.sync.write(checks),
    'yard.toml': `version = 2\nscene = "yard 1.obj"\nsky = [900.0, 1000.0, 1400.0]
[view]\neye = [1.0, 2.0, 4.0]\ntarget = [0.0, 0.6, 0.0]
[[lights]]\nname = "Sun"\nkind = "sun"\ndirection = [-0.5, -0.7, -0.4]\nintensity = 9000.0
[voxels]\nresolution = 32\nquality = "low"\n[picture]\nstill_frames = 16\nscale = 0.5\n`,
};
mkdirSync(join(scratch, 'maps'));
// With no further bounces to wait for, a picture settles sooner.
writeFileSync(join(scratch, 'quick.toml'), `${yard['yard.toml']}[cones]\nbounces = 0\n`);
for (const [name, content] of Object.entries(yard)) writeFileSync(join(scratch, name), content);

export function native(scene, options = []) {
    const line = ['render', scene, '--size', `${viewport.width}x${viewport.height}`, '-o', 'native.png', ...options];
    execFileSync(VOXCONE, line, { cwd: scratch, stdio: 'pipe' });
    return PNG.sync.read(readFileSync(join(scratch, 'native.png')));
}

export const vector = (settings, key) => JSON.parse(settings.match(new RegExp(`^${key} = (\\[.*?\\])`, 'ms'))[1]);
export const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
