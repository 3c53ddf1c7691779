//! A frame's passes, in order.

use bytemuck::Pod;

use super::{
    handles::{Buffer, BufferEntry, Handle, Image, ImageEntry, ImageShape, Origin},
    pipelines::{Kernel, Pipeline},
    step::{Bindings, Draw, Groups, Step, Targets, Work},
};

/// WebGPU's default alignment of a uniform's offset, which every device accepts.
pub(super) const UNIFORM_ALIGNMENT: usize = 256;

#[derive(Debug, Default)]
pub struct Graph {
    pub(super) images: Vec<ImageEntry>,
    pub(super) buffers: Vec<BufferEntry>,
    pub(super) uniforms: Vec<u8>,
    pub(super) steps: Vec<Step>,
    /// To be compiled with those that it runs.
    expected: Vec<Pipeline>,
    is_lighting: bool,
    /// The cones whose number the CPU knows, and the buffer in which kernels count the others.
    pub(super) cones: u64,
    pub(super) cone_counter: Option<Buffer>,
}

impl Graph {
    /// An image that lives from the first pass that writes it to the last that reads it. One that only kernels
    /// use may get a larger texture.
    pub fn image(&mut self, shape: ImageShape) -> Image {
        self.add_image(shape, Origin::Transient)
    }

    /// The image that was last [kept](Self::keep) under `name`. It is all zeros if there is none of this shape.
    /// Unless it is kept again, it ends with its last use.
    pub fn previous(&mut self, name: &'static str, shape: ImageShape) -> Image {
        let known = self.images.iter().position(|image| image.kept_as == Some(name));
        known.map_or_else(|| self.add_image(shape, Origin::Previous(name)), Image)
    }

    /// Like [`Self::previous`], for an image that is only read, and stays.
    pub fn kept(&mut self, name: &'static str, shape: ImageShape) -> Image {
        let image = self.previous(name, shape);
        self.keep(name, image)
    }

    /// Hands `image` on to later graphs, in place of whatever had that name.
    pub fn keep(&mut self, name: &'static str, image: Image) -> Image {
        self.images[image.0].kept_as = Some(name);
        image
    }

    /// The last frame's image of this name, and a new one to take its place.
    pub fn history(&mut self, name: &'static str, shape: ImageShape) -> [Image; 2] {
        let (previous, next) = (self.previous(name, shape), self.image(shape));
        [previous, self.keep(name, next)]
    }

    /// An image that the graph's owner holds, and gives under `name`. If its first use is a write, it may hold
    /// other images until then.
    pub fn output(&mut self, name: &'static str, shape: ImageShape) -> Image {
        self.add_image(shape, Origin::Given(name))
    }

    fn add_image(&mut self, shape: ImageShape, origin: Origin) -> Image {
        self.images.push(ImageEntry { shape, origin, kept_as: None });
        Image(self.images.len() - 1)
    }

    /// The one buffer of this name, with these bytes or as many as the device allows. It starts as zeros, and
    /// again whenever it grows.
    pub fn buffer(&mut self, name: &'static str, bytes: u64) -> Buffer {
        match self.buffers.iter().position(|buffer| buffer.key.0 == name) {
            Some(known) => {
                self.buffers[known].bytes = self.buffers[known].bytes.max(bytes);
                Buffer(known)
            }
            None => self.add_buffer(name, bytes, Vec::new()),
        }
    }

    /// A buffer of its own that starts with `items`.
    pub fn upload<T: Pod>(&mut self, name: &'static str, items: &[T]) -> Buffer {
        self.add_buffer(name, size_of_val(items) as u64, bytemuck::cast_slice(items).to_vec())
    }

    fn add_buffer(&mut self, name: &'static str, bytes: u64, content: Vec<u8>) -> Buffer {
        let earlier = self.buffers.iter().filter(|buffer| buffer.key.0 == name).count();
        self.buffers.push(BufferEntry { key: (name, earlier), bytes, content });
        Buffer(self.buffers.len() - 1)
    }

    pub fn uniform<T: Pod>(&mut self, value: &T) -> Handle {
        let offset = self.uniforms.len();
        self.uniforms.extend(bytemuck::bytes_of(value));
        self.uniforms.resize(self.uniforms.len().next_multiple_of(UNIFORM_ALIGNMENT), 0);
        Handle::Uniform { offset: offset as u32, size: size_of::<T>() as u32 }
    }

    /// Adds a kernel, and gives its bindings to be filled in.
    pub fn dispatch(&mut self, label: &'static str, kernel: Kernel, groups: Groups) -> &mut Bindings {
        match self.push(label, Work::Dispatch { kernel, bindings: Bindings::default(), groups }) {
            Work::Dispatch { bindings, .. } => bindings,
            Work::Render { .. } => unreachable!("it was just added"),
        }
    }

    pub fn render(&mut self, label: &'static str, targets: Targets, draws: Vec<Draw>) {
        self.push(label, Work::Render { targets, draws });
    }

    fn push(&mut self, label: &'static str, work: Work) -> &mut Work {
        &mut self.steps.push_mut(Step { label, is_lighting: self.is_lighting, work }).work
    }

    /// Marks the passes that `plan` adds as those that a host with its own G-buffer and shadow maps would pay for.
    pub fn lighting<T>(&mut self, plan: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_lighting, true);
        let planned = plan(self);
        self.is_lighting = outer;
        planned
    }

    pub fn count_cones(&mut self, cones: u64) {
        self.cones += cones;
    }

    /// An `atomic<u32>`, to which kernels add the cones that the CPU cannot count.
    pub fn cone_counter(&mut self) -> Buffer {
        let counter = self.cone_counter.unwrap_or_else(|| self.upload("cone counter", &[0u32]));
        *self.cone_counter.insert(counter)
    }

    /// Has a pipeline compiled with this graph's own, since later frames may need it.
    pub fn expect(&mut self, pipeline: impl Into<Pipeline>) {
        self.expected.push(pipeline.into());
    }

    /// The same for all the pipelines of `rehearsal`.
    pub fn expect_all(&mut self, rehearsal: &Self) {
        self.expected.extend(rehearsal.pipelines());
    }

    pub(super) fn pipelines(&self) -> impl Iterator<Item = Pipeline> {
        let run = self.steps.iter().flat_map(|step| match &step.work {
            Work::Dispatch { kernel, .. } => vec![Pipeline::Compute(kernel.clone())],
            Work::Render { draws, .. } => {
                draws.iter().map(|draw| Pipeline::Render(draw.raster.clone())).collect()
            }
        });
        run.chain(self.expected.iter().cloned())
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn dispatches(&self) -> u32 {
        self.steps.iter().filter(|step| matches!(step.work, Work::Dispatch { .. })).count() as u32
    }

    pub fn draws(&self) -> u32 {
        let each = self.steps.iter().map(|step| match &step.work {
            Work::Render { draws, .. } => draws.len() as u32,
            Work::Dispatch { .. } => 0,
        });
        each.sum()
    }
}
