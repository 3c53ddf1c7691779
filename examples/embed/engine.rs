//! A tiny deferred renderer of matte surfaces, mirrors and glass, with its own device, vertices, standard
//! depth and G-buffers. `render` is all that it takes to add voxcone; the rest is ordinary wgpu.

use std::error::Error;

use voxcone::{
    gi::{Cones, Eye, Surfaces, Tracer, View, ViewRequest, Volume, VoxelSettings, Voxels},
    glam::{DAffine3, Mat4, UVec2, Vec3, Vec4, camera::rh::proj::directx::perspective},
    render::Mirrors,
    scene::{Camera, Drawable, Material, Projection, Scene},
    wgpu::{self, BufferUsages, TextureFormat, util::DeviceExt},
};

/// Normal, roughness, albedo and direct light.
const FORMATS: [TextureFormat; 4] = [
    TextureFormat::Rgba16Float,
    TextureFormat::R8Unorm,
    TextureFormat::Rgba16Float,
    TextureFormat::Rgba16Float,
];
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// Position, normal, albedo, emission, and then roughness, metalness and transmission.
type Vertex = [Vec3; 5];

/// Runs `frames` frames, and gives the last one's radiance.
pub fn render(
    scene: &Scene,
    camera: &Camera,
    size: UVec2,
    voxels: &VoxelSettings,
    frames: u32,
) -> Result<Vec<Vec3>, Box<dyn Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let Projection::Perspective { fov } = camera.projection else {
        return Err("only perspective is drawn".into());
    };
    let world_from_view = DAffine3::from_rotation_translation(camera.rotation.as_dquat(), camera.position);
    let eye = Eye::new(world_from_view, perspective(fov, size.x as f32 / size.y as f32, 0.1, 100.0));

    let tracer = Tracer::new(&device, &queue);
    let mut volume = Volume::new(&tracer, Voxels::build(scene, voxels)?)?;
    let (mut view, mut mirrors) = (View::new(&tracer, size), Mirrors::new(&tracer));
    let engine = Engine::new(&tracer, scene, &eye, size);
    for _ in 0..frames {
        let mut encoder = device.create_command_encoder(&Default::default());
        volume.set_views(&[ViewRequest::new(camera.position, size)]);
        volume.update(&mut encoder, scene, &Cones::default())?;
        engine.draw(&mut encoder, &engine.solid, volume.bind_group());
        engine.draw(&mut encoder, &engine.glass, volume.bind_group());
        // An engine with neither mirrors nor glass calls `view.trace` here.
        mirrors.trace(
            &mut encoder,
            &mut view,
            &volume,
            &eye,
            engine.solid.surfaces(),
            Some(engine.glass.surfaces()),
        );
        engine.compose(&mut encoder, &view);
        queue.submit([encoder.finish()]);
    }
    engine.read_picture(&queue)
}

/// Some of the scene's triangles, and what they are drawn into.
struct GBuffer {
    vertices: wgpu::Buffer,
    vertex_count: u32,
    targets: [wgpu::TextureView; 4],
    depth: wgpu::TextureView,
}

impl GBuffer {
    fn surfaces(&self) -> Surfaces<'_> {
        Surfaces::new(&self.depth, &self.targets[0], &self.targets[1])
    }
}

struct Engine {
    device: wgpu::Device,
    size: UVec2,
    camera: wgpu::BindGroup,
    surface: wgpu::RenderPipeline,
    compose: wgpu::ComputePipeline,
    solid: GBuffer,
    glass: GBuffer,
    picture: wgpu::Buffer,
}

impl Engine {
    fn new(tracer: &Tracer, scene: &Scene, eye: &Eye, size: UVec2) -> Self {
        let device = tracer.device();
        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        let clip_from_world = eye.clip_from_view * Mat4::from(eye.world_from_view.inverse().as_affine3a());
        let position = eye.world_from_view.translation.as_vec3().extend(1.0);
        let camera = [&clip_from_world.to_cols_array()[..], &position.to_array()].concat();
        let camera = buffer(bytemuck::cast_slice(&camera), BufferUsages::UNIFORM);
        let source = Tracer::wgsl(1) + include_str!("engine.wgsl");
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let surface = surface_pipeline(tracer, &module);
        let picture = vec![0; size.element_product() as usize * size_of::<Vec4>()];
        let gbuffer = |vertices: Vec<Vertex>| GBuffer {
            vertices: buffer(bytemuck::cast_slice(&vertices), BufferUsages::VERTEX),
            vertex_count: vertices.len() as u32,
            targets: FORMATS.map(|format| target(device, size, format)),
            depth: target(device, size, DEPTH_FORMAT),
        };
        Self {
            device: device.clone(),
            size,
            camera: bind(device, &surface.get_bind_group_layout(0), [(0, camera.as_entire_binding())]),
            surface,
            compose: device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &module,
                entry_point: Some("compose"),
                compilation_options: Default::default(),
                cache: None,
            }),
            solid: gbuffer(vertices(scene, |material| material.transmission == 0.0)),
            glass: gbuffer(vertices(scene, |material| material.transmission > 0.0)),
            picture: buffer(&picture, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
        }
    }

    fn draw(&self, encoder: &mut wgpu::CommandEncoder, gbuffer: &GBuffer, volume: &wgpu::BindGroup) {
        let color = |view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &gbuffer.targets.each_ref().map(color),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &gbuffer.depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.surface);
        pass.set_bind_group(0, &self.camera, &[]);
        pass.set_bind_group(1, volume, &[]);
        if gbuffer.vertex_count > 0 {
            pass.set_vertex_buffer(0, gbuffer.vertices.slice(..));
            pass.draw(0..gbuffer.vertex_count, 0..1);
        }
    }

    fn compose(&self, encoder: &mut wgpu::CommandEncoder, view: &View) {
        let ([normal, _, albedo, direct], [glass_normal, _, glass_color, _]) =
            (&self.solid.targets, &self.glass.targets);
        // A scene with no glass has no such results, and then none is read.
        let [through, reflection] =
            [view.through_glass(), view.glass_reflection()].map(|light| light.unwrap_or(view.diffuse()));
        let textures = [
            [&self.solid.depth, normal, albedo, view.diffuse(), view.glossy()],
            [&self.glass.depth, glass_normal, glass_color, through, reflection],
        ];
        let textures = textures.into_iter().flatten().chain([direct]).map(wgpu::BindingResource::TextureView);
        let resources = (1..).zip(textures.chain([self.picture.as_entire_binding()]));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.compose);
        pass.set_bind_group(0, &bind(&self.device, &self.compose.get_bind_group_layout(0), resources), &[]);
        pass.dispatch_workgroups(self.size.x.div_ceil(8), self.size.y.div_ceil(8), 1);
    }

    fn read_picture(&self, queue: &wgpu::Queue) -> Result<Vec<Vec3>, Box<dyn Error>> {
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: self.picture.size(),
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&self.picture, 0, &staging, 0, None);
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., drop);
        queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let pixels: Vec<Vec4> = bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..)?);
        Ok(pixels.into_iter().map(Vec4::truncate).collect())
    }
}

/// The triangles of the materials that are `wanted`, in world space.
fn vertices(scene: &Scene, wanted: fn(&Material) -> bool) -> Vec<Vertex> {
    let mut vertices = Vec::new();
    for Drawable { object, mesh, material, .. } in scene.drawables().filter(|drawn| wanted(drawn.material)) {
        let (albedo, finish) = (
            material.base_color.truncate(),
            Vec3::new(material.roughness, material.metallic, material.transmission),
        );
        for place in object.transforms.iter().map(DAffine3::as_affine3a) {
            for triangle in mesh.triangles().iter().map(|corners| corners.map(|i| i as usize)) {
                let [a, b, c] = triangle.map(|i| mesh.positions()[i]);
                vertices.extend(triangle.map(|i| {
                    let normal = mesh.normals().get(i).copied().unwrap_or_else(|| (b - a).cross(c - a));
                    let normal = place.transform_vector3(normal).normalize_or_zero();
                    [place.transform_point3(mesh.positions()[i]), normal, albedo, material.emission, finish]
                }));
            }
        }
    }
    vertices
}

fn surface_pipeline(tracer: &Tracer, module: &wgpu::ShaderModule) -> wgpu::RenderPipeline {
    let device = tracer.device();
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let entries = &[wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    }];
    let camera = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&camera), Some(tracer.bind_group_layout())],
        ..Default::default()
    });
    let vertices = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x3, 4 => Float32x3],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("vertex"),
            compilation_options: Default::default(),
            buffers: &[Some(vertices)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some("surface"),
            compilation_options: Default::default(),
            targets: &FORMATS.map(|format| Some(format.into())),
        }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn target(device: &wgpu::Device, size: UVec2, format: TextureFormat) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
) -> wgpu::BindGroup {
    let entries = &Vec::from_iter(
        resources.into_iter().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
    );
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}
