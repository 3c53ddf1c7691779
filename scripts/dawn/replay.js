// Builds recorded shader modules and pipelines in Dawn, on a device with WebGPU's default limits,
// and fails on any error. With no argument, it only tells whether Dawn has an adapter.
// @ts-check
/// <reference types="@webgpu/types" />

import { readFileSync } from "node:fs";
import { create } from "webgpu";

/**
 * What `src/gpu/recording.rs` writes.
 * @typedef {{ modules: { label: string, code: string }[], pipelines: Pipeline[] }} Recording
 * @typedef {{ module: number, entryPoint?: string, constants: Record<string, number> }} Stage
 * @typedef {{ label?: string, layout: "auto" | GPUBindGroupLayoutEntry[][] }} Common
 * @typedef {Common & { compute?: Stage, vertex?: Stage, fragment?: Stage }} Pipeline
 */

const STAGES = /** @type {const} */ (["compute", "vertex", "fragment"]);

/**
 * Prints what is wrong with a module.
 * @param {GPUDevice} device
 * @param {{ label: string, code: string }} source
 * @returns {Promise<GPUShaderModule | undefined>}
 */
async function buildModule(device, source) {
  device.pushErrorScope("validation");
  const module = device.createShaderModule(source);
  const error = await device.popErrorScope();
  if (error) console.error(`module ${source.label}: ${error.message.trim()}\n`);
  return error ? undefined : module;
}

/**
 * Prints what is wrong with a pipeline, unless that is one of its modules.
 * @param {GPUDevice} device
 * @param {Pipeline} pipeline
 * @param {(GPUShaderModule | undefined)[]} modules
 * @returns {Promise<boolean>} Whether it was built.
 */
async function buildPipeline(device, pipeline, modules) {
  /** @type {any} */
  const descriptor = { ...pipeline };
  const names = [];
  for (const kind of STAGES) {
    const stage = pipeline[kind];
    if (!stage) continue;
    if (!modules[stage.module]) return false;
    descriptor[kind] = { ...stage, module: modules[stage.module] };
    names.push(`${stage.entryPoint ?? kind} ${JSON.stringify(stage.constants)}`);
  }
  device.pushErrorScope("internal");
  device.pushErrorScope("validation");
  if (pipeline.layout !== "auto") {
    const bindGroupLayouts = pipeline.layout.map((entries) => entries && device.createBindGroupLayout({ entries }));
    descriptor.layout = device.createPipelineLayout({ bindGroupLayouts });
  }
  if (pipeline.compute) device.createComputePipeline(descriptor);
  else device.createRenderPipeline(descriptor);
  const error = [await device.popErrorScope(), await device.popErrorScope()].find(Boolean);
  if (error) console.error(`pipeline ${pipeline.label}, ${names.join(", ")}: ${error.message.trim()}\n`);
  return !error;
}

/**
 * @param {string | undefined} path
 * @returns {Promise<boolean>} Whether all is well.
 */
async function replay(path) {
  const adapter = await gpu.requestAdapter();
  if (!adapter) console.error("Dawn found no adapter that it can use");
  if (!adapter || !path) return Boolean(adapter);

  /** @type {Recording} */
  const recording = JSON.parse(readFileSync(path, "utf8"), (_, value) => value ?? undefined);
  const device = await adapter.requestDevice({ requiredFeatures: ["clip-distances"] });
  // A lost device reports no more errors.
  let isLost = false;
  device.lost.then(({ message }) => {
    isLost = true;
    console.error(`the device was lost: ${message}`);
  });

  const modules = [];
  for (const source of recording.modules) modules.push(await buildModule(device, source));
  let built = 0;
  for (const pipeline of recording.pipelines) built += Number(await buildPipeline(device, pipeline, modules));
  const accepted = modules.filter(Boolean).length;
  console.log(
    `Dawn on ${adapter.info.device} accepts ${accepted} of ${modules.length} modules` +
      ` and ${built} of ${recording.pipelines.length} pipelines`,
  );
  return !isLost && built > 0 && accepted === modules.length && built === recording.pipelines.length;
}

// Dawn lives only as long as this does, and keeps the process alive meanwhile.
const gpu = create([]);
process.exit((await replay(process.argv[2])) ? 0 : 1);
