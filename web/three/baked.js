// Lights a scene from `voxcone bake` in three.js, on WebGL 2. docs/bake.md is its manual.

import * as THREE from 'three';
import { read } from 'three/addons/libs/ktx-parse.module.js';
import { LightProbeGridWebGL } from 'three/addons/lighting/LightProbeGridWebGL.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/** Of the files' layout. */
const VERSION = 1;
const SHADOW_SIZE = 2048;

function filtered(texture) {
    return Object.assign(texture, { minFilter: THREE.LinearFilter, magFilter: THREE.LinearFilter, needsUpdate: true });
}

/** The first level of a KTX2 file, as numbers of this type. */
async function loadImage(url, manager, Numbers) {
    const file = await new THREE.FileLoader(manager).setResponseType('arraybuffer').loadAsync(url);
    const { levels, pixelWidth, pixelHeight, pixelDepth } = read(new Uint8Array(file));
    return { data: new Numbers(levels[0].levelData.slice().buffer), size: [pixelWidth, pixelHeight, pixelDepth] };
}

function sharedExponents(data, [width, height]) {
    return filtered(new THREE.DataTexture(data, width, height, THREE.RGBFormat, THREE.UnsignedInt5999Type));
}

/** three.js adds up every source of diffuse light, and each of ours already holds all of it. */
function countLightOnce(material, hasDirect) {
    const maps = THREE.ShaderChunk.lights_fragment_maps.replace(/\w+ \+= getIBLIrradiance\(.*/, '');
    const undone = !material.lightMap ? '' : `irradiance *= 0.0;${hasDirect ? 'reflectedLight.directDiffuse *= 0.0;' : ''}`;
    material.onBeforeCompile = (shader) => {
        shader.fragmentShader = shader.fragmentShader.replace('#include <lights_fragment_maps>', `${undone}\n${maps}`);
    };
    material.customProgramCacheKey = () => `baked ${undone}`;
}

/** A lamp's shadow reaches across `bounds`, and a sun's covers them. */
function castShadows(light, bounds) {
    const { center, radius } = bounds.getBoundingSphere(new THREE.Sphere());
    const { camera } = light.shadow;
    const place = light.worldToLocal(center);
    if (light.isDirectionalLight) {
        const [left, right, bottom, top] = [place.x - radius, place.x + radius, place.y - radius, place.y + radius];
        Object.assign(camera, { left, right, bottom, top, near: -place.z - radius, far: -place.z + radius });
        // The shadow's camera is to have the light's own axes.
        camera.up.transformDirection(light.matrixWorld);
    } else {
        Object.assign(camera, { near: radius * 2e-3, far: place.length() + radius });
    }
    camera.updateProjectionMatrix();
    light.shadow.mapSize.setScalar(light.isPointLight ? SHADOW_SIZE / 2 : SHADOW_SIZE);
    light.shadow.normalBias = (3 * radius) / light.shadow.mapSize.x;
    light.castShadow = true;
}

/**
 * Loads a baked scene. The result is GLTFLoader's, with its `scene` lit, and with these as well:
 * - `sky`, the sky's mean colour in cd/m²;
 * - `reflect(object)`, which gives one of your own objects the reflection that is nearest to it.
 *
 * Options: your own `loader`; and `shadows`, the most lights that cast them.
 */
export async function loadBaked(url, { loader = new GLTFLoader(), shadows = 4 } = {}) {
    const gltf = await loader.loadAsync(url);
    const { version, direct, intensity, sky } = gltf.userData.baked ?? {};
    if (version === undefined) throw new Error(`${url} was not written by voxcone bake`);
    if (version > VERSION) throw new Error(`${url} has version ${version}, and this loader reads up to ${VERSION}`);
    const load = (uri, Numbers) => loadImage(gltf.parser.options.path + uri, loader.manager, Numbers);
    const [nodes, maps, reflections] = [[], new Map(), []];
    gltf.scene.traverse((node) => nodes.push(node));
    gltf.scene.updateMatrixWorld();

    async function addLightmap(node, { ktx2, scale, offset }) {
        // A joint that has a mesh gets that as its first child.
        const mesh = node.isMesh ? node : node.children[0];
        if (!maps.has(ktx2)) maps.set(ktx2, load(ktx2, Uint32Array).then(({ data, size }) => sharedExponents(data, size)));
        // Clones share their texels on the GPU.
        const lightMap = Object.assign((await maps.get(ktx2)).clone(), { channel: 1 });
        lightMap.repeat.fromArray(scale);
        lightMap.offset.fromArray(offset);
        mesh.material = Object.assign(mesh.material.clone(), { lightMap, lightMapIntensity: Math.PI * intensity });
    }

    async function addProbes({ position, scale }, { count, harmonics }) {
        const { data, size } = await load(harmonics, Uint16Array);
        const grid = new LightProbeGridWebGL(...scale, ...count);
        grid.texture = filtered(Object.assign(new THREE.Data3DTexture(data, ...size), { type: THREE.HalfFloatType }));
        grid.intensity = intensity;
        grid.position.copy(position);
        grid.updateBoundingBox();
        gltf.scene.add(grid);
        nodes.filter((node) => node.isLight).slice(0, shadows).forEach((light) => castShadows(light, grid.boundingBox));
    }

    async function addReflection({ ktx2, point }) {
        const { data, size } = await load(ktx2, Uint32Array);
        const texels = data.length / 6;
        const faces = [0, 1, 2, 3, 4, 5].map((face) => sharedExponents(data.subarray(face * texels, (face + 1) * texels), size));
        const { format, type } = faces[0];
        const texture = filtered(Object.assign(new THREE.CubeTexture(faces), { format, type, generateMipmaps: false }));
        reflections.push({ texture, point: new THREE.Vector3(...point) });
    }

    await Promise.all(
        nodes.flatMap((node) => {
            const { lightmap, probes, reflection } = node.userData;
            return [lightmap && addLightmap(node, lightmap), probes && addProbes(node, probes), reflection && addReflection(reflection)];
        }),
    );

    function reflect(object) {
        object.traverse((mesh) => {
            if (!mesh.material?.isMeshStandardMaterial) return;
            const middle = new THREE.Box3().setFromObject(mesh).getCenter(new THREE.Vector3());
            const [nearest] = reflections.toSorted((a, b) => a.point.distanceTo(middle) - b.point.distanceTo(middle));
            if (nearest && mesh.material.envMap !== nearest.texture) {
                // The material may be another mesh's too, which lies nearer to another reflection.
                if (mesh.material.envMap) mesh.material = mesh.material.clone();
                Object.assign(mesh.material, { envMap: nearest.texture, envMapIntensity: intensity, needsUpdate: true });
                // The file mirrors Z, and three.js mirrors X.
                mesh.material.envMapRotation.y = Math.PI;
            }
            countLightOnce(mesh.material, direct);
        });
    }

    reflect(gltf.scene);
    for (const mesh of nodes.filter((node) => node.isMesh)) {
        // As in the bake, a surface stops light from either side, and clear glass stops none.
        mesh.material.shadowSide = THREE.DoubleSide;
        Object.assign(mesh, { castShadow: !(mesh.material.transmission > 0 || mesh.material.transparent), receiveShadow: true });
    }
    return Object.assign(gltf, { sky: new THREE.Color(...sky), reflect });
}
