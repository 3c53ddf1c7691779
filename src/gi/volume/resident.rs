//! A volume's GPU resources: made when they no longer fit, and written when they are out of date.

use glam::{DAffine3, DVec3, Vec3};

use super::{
    Atlas, MAX_LIGHTS, SkyLight, Upheaval,
    atlas::{LightKey, Slot},
    bounce::Probes,
    emitters::Emitters,
    filter::Sweeps,
    grid::{self, Grid},
    inject::Injector,
    lights::{Casters, Light},
    shadows::ShadowMaps,
    sky::SkyMaps,
    storage::Storage,
    sweeping::Sweeping,
};
use crate::{
    gi::{
        Cones, Tracer, VolumeError, Voxels,
        memory::{self, Demand},
    },
    gpu::{Named, Resource, geometry::Geometry, resources},
    octree::Octree,
    scene::{Bounds, Scene, Sky},
};

/// The lights, and an allowance for every other uniform buffer.
pub const UNIFORM_BYTES: u64 = (MAX_LIGHTS * size_of::<Light>()) as u64 + (32 << 10);
/// The share of their size by which the suns' bounds grow when something leaves them.
const CASTER_ROOM: f64 = 0.1;
/// Emitters whose power changes by more than this share have been switched, not just moved.
const EMITTER_DRIFT: f32 = 0.25;

/// What a [`Resident::sync`] found.
pub struct Synced {
    pub upheaval: Option<Upheaval>,
    pub changed_lights: Vec<LightKey>,
    /// No sheet's direct light can be kept.
    pub is_unlit: bool,
    /// No brick can be kept.
    pub is_unfiltered: bool,
}

pub struct Resident {
    pub storage: Storage,
    pub injector: Injector,
    pub probes: Probes,
    pub sweeps: Sweeps,
    pub shadows: ShadowMaps,
    pub geometry: Geometry,
    pub lights: Vec<Light>,
    pub keys: Vec<LightKey>,
    pub grid_from_world: DAffine3,
    pub sweeping: Sweeping,
    sky: Sky,
    sky_maps: SkyMaps,
    emitters: Emitters,
    /// Around all that casts shadows, in grid space.
    casters: Bounds,
    demand: Demand,
    grid: Grid,
    grid_uniform: wgpu::Buffer,
    light_uniform: wgpu::Buffer,
    trilinear: wgpu::Sampler,
    nearest: wgpu::Sampler,
}

impl Resident {
    pub fn new(tracer: &Tracer, voxels: &mut Voxels) -> Result<Self, VolumeError> {
        let (device, queue, settings) = (tracer.device(), tracer.queue(), voxels.settings().clone());
        let (scene, octree) = (&voxels.voxelizer.scene, &mut voxels.voxelizer.octree);
        let demand = Demand::of(scene, &settings, octree.cascades.outer.is_some())?;
        demand.check(octree.counts(), &settings, Some(&device.limits()))?;
        let sky_maps = SkyLight::new(&scene.sky).upload(device, queue);
        let atlas = Atlas::new(scene, &sky_maps.suns, settings.quality, octree.cascades.outer.is_some())?;
        let storage = Storage::new(device, octree);
        Ok(Self {
            injector: Injector::new(device, queue, &storage, demand.keeps_resting_light),
            probes: Probes::new(device, queue, storage.capacity.probes, None),
            sweeps: Sweeps::new(device, queue, octree.levels, storage.capacity.tiles),
            storage,
            shadows: ShadowMaps::new(device, queue, &atlas),
            geometry: Geometry::new(device, queue, &tracer.volume.shadows.geometry),
            lights: Vec::new(),
            keys: Vec::new(),
            grid_from_world: octree.cascades.inner.grid_from_world(),
            sweeping: Sweeping::default(),
            sky: scene.sky.clone(),
            sky_maps,
            emitters: Emitters::default(),
            casters: Bounds::EMPTY,
            demand,
            grid: Grid::default(),
            grid_uniform: resources::uniform::<Grid>(device, "grid"),
            light_uniform: resources::uniform::<[Light; MAX_LIGHTS]>(device, "lights"),
            trilinear: resources::linear_sampler(device),
            nearest: device.create_sampler(&Default::default()),
        })
    }

    /// Uploads all that has changed. With `from_scratch`, no light or shadow is kept.
    pub fn sync(
        &mut self,
        tracer: &Tracer,
        encoder: &mut wgpu::CommandEncoder,
        voxels: &mut Voxels,
        scene: &Scene,
        cones: &Cones,
        from_scratch: bool,
    ) -> Result<Synced, VolumeError> {
        let (device, queue, settings) = (tracer.device(), tracer.queue(), voxels.settings().clone());
        let octree = &mut voxels.voxelizer.octree;
        let new_sky = (scene.sky != self.sky).then(|| SkyLight::new(&scene.sky));
        let (suns, sky_bytes) = new_sky
            .as_ref()
            .map_or((&self.sky_maps.suns, self.sky_maps.bytes), |sky| (&sky.suns, sky.bytes()));
        let atlas = Atlas::new(scene, suns, settings.quality, octree.cascades.outer.is_some())?;
        let demand = Demand {
            fixed_bytes: atlas.bytes() + sky_bytes + self.geometry.bytes_after(scene),
            keeps_resting_light: atlas.keeps_resting_light(),
            bounce_layers: Probes::layers(cones.bounces),
        };
        let fits = self.storage.holds(octree.counts());
        if !fits
            || settings.memory_budget.is_some_and(|budget| demand.bytes(self.storage.capacity) > budget)
            || demand.bounce_layers > self.demand.bounce_layers
        {
            demand.check(octree.counts(), &settings, Some(&device.limits()))?;
        }
        let is_over_budget =
            settings.memory_budget.is_some_and(|budget| demand.bytes(self.storage.capacity) > budget);
        self.demand = demand;

        let is_unlit =
            self.make_room(tracer, encoder, octree, &atlas, cones, !fits || is_over_budget) || from_scratch;
        let mut upheaval = from_scratch.then_some(Upheaval::Reset);
        if let Some(sky) = new_sky {
            (self.sky_maps, self.sky) = (sky.upload(device, queue), scene.sky.clone());
            upheaval = Some(Upheaval::Reset);
        }
        self.storage.upload(queue, octree);
        self.sweeps.update(octree);
        if std::mem::take(&mut octree.emitters_changed) {
            let before = std::mem::replace(
                &mut self.emitters,
                Emitters::upload(queue, &self.storage.emitters, octree),
            )
            .weight;
            upheaval = upheaval.max(
                ((self.emitters.weight - before).abs() > EMITTER_DRIFT * before).then_some(Upheaval::Reset),
            );
        }
        if from_scratch {
            (self.grid_from_world, self.casters) = (octree.cascades.inner.grid_from_world(), Bounds::EMPTY);
            self.shadows.forget();
        }
        if self.geometry.update(scene, self.grid_from_world) || from_scratch {
            self.enclose_casters();
        }
        let (changed_lights, of_lights) = self.write_lights(queue, octree, &atlas);
        let brick_scale = self.grid.brick_scale;
        self.write_grid(queue, octree, &atlas, scene, cones);
        Ok(Synced {
            upheaval: upheaval
                .max(of_lights)
                .max((is_unlit || brick_scale != self.grid.brick_scale).then_some(Upheaval::Drift)),
            changed_lights,
            is_unlit,
            is_unfiltered: is_unlit || brick_scale != self.grid.brick_scale,
        })
    }

    /// Replaces what no longer fits, and tells whether the direct light was lost with it.
    fn make_room(
        &mut self,
        tracer: &Tracer,
        encoder: &mut wgpu::CommandEncoder,
        octree: &mut Octree,
        atlas: &Atlas,
        cones: &Cones,
        resizes: bool,
    ) -> bool {
        let (device, queue) = (tracer.device(), tracer.queue());
        if resizes {
            self.storage = Storage::new(device, octree);
            self.sweeps = Sweeps::new(device, queue, octree.levels, self.storage.capacity.tiles);
        }
        let needs_injector = resizes || self.injector.keeps_resting() != atlas.keeps_resting_light();
        if needs_injector {
            self.injector = Injector::new(device, queue, &self.storage, atlas.keeps_resting_light());
        }
        if resizes || self.probes.bounces() != cones.bounces {
            let old = std::mem::replace(
                &mut self.probes,
                Probes::new(device, queue, self.storage.capacity.probes, cones.bounces),
            );
            self.probes.continue_from(&old, encoder);
        }
        let needs_maps = !self.shadows.suits(atlas);
        if needs_maps {
            self.shadows = ShadowMaps::new(device, queue, atlas);
        }
        needs_injector || needs_maps
    }

    /// The bounds only grow, and by a margin, so that moving things seldom redraw a sun's whole map.
    fn enclose_casters(&mut self) {
        let bounds = self.geometry.bounds();
        if self.casters.union(bounds) != self.casters {
            let room = if self.casters.is_empty() { DVec3::ONE } else { bounds.size() * CASTER_ROOM };
            self.casters = self.casters.union(Bounds { min: bounds.min - room, max: bounds.max + room });
        }
    }

    fn write_lights(
        &mut self,
        queue: &wgpu::Queue,
        octree: &Octree,
        atlas: &Atlas,
    ) -> (Vec<LightKey>, Option<Upheaval>) {
        let cube = Bounds { min: DVec3::ZERO, max: DVec3::splat(octree.levels.resolution().into()) };
        let all =
            if self.casters.is_empty() || !self.casters.size().is_finite() { cube } else { self.casters };
        let [min, max] = [all.min, all.max].map(|corner| corner.clamp(cube.min, cube.max));
        let casters = Casters { all, fine: Bounds { min, max } };
        self.sweeping.advance(&atlas.slots);
        let (grid, side) = (octree.cascades.inner, atlas.size.x);
        let light = |slot: &Slot| Light::new(slot, grid, casters, side, self.sweeping.detail(slot.key));
        let lights: Vec<_> = atlas.slots.iter().map(light).collect();
        let keys: Vec<_> = atlas.slots.iter().map(|slot| slot.key).collect();
        if lights == self.lights && keys == self.keys {
            return (Vec::new(), None);
        }
        let gone = self.keys.iter().filter(|key| !keys.contains(key)).map(|&key| (key, Upheaval::Reset));
        let different = keys.iter().zip(&lights).filter_map(|(&key, light)| {
            match self.keys.iter().position(|&old| old == key).map(|index| &self.lights[index]) {
                Some(old) if old == light => None,
                Some(old) if light.has_only_drifted(old) => Some((key, Upheaval::Drift)),
                _ => Some((key, Upheaval::Reset)),
            }
        });
        let (changed, upheavals): (Vec<_>, Vec<_>) = gone.chain(different).unzip();
        queue.write_buffer(&self.light_uniform, 0, bytemuck::cast_slice(&lights));
        (self.lights, self.keys) = (lights, keys);
        (changed, upheavals.into_iter().max())
    }

    fn write_grid(
        &mut self,
        queue: &wgpu::Queue,
        octree: &Octree,
        atlas: &Atlas,
        scene: &Scene,
        cones: &Cones,
    ) {
        let (outer_origin, outer_scale) = octree.cascades.placement(1);
        let inner = octree.cascades.inner;
        let lit = self.lights.iter().map(|light| light.intensity);
        let glowing = scene.drawables().map(|drawable| drawable.material.emission);
        let grid = Grid {
            outer_origin: outer_origin.as_vec3(),
            outer_scale: outer_scale as f32,
            world_origin: inner.origin.as_vec3(),
            voxel_size: inner.voxel as f32,
            sky_tint: self.sky_maps.tint,
            brick_scale: grid::brick_scale(
                lit.chain(glowing).map(Vec3::max_element).fold(self.sky_maps.brightest, f32::max),
            ),
            brick_texel: memory::brick_texture_size(self.storage.capacity.tiles).as_vec3().recip(),
            reach: cones.distance.map_or(1e30, |distance| (distance / inner.voxel as f32).max(0.0)),
            root_level: octree.levels.root,
            region_level: octree.levels.region,
            root_tile: octree.levels.index_tiles(),
            cascades: octree.cascades.iter().count() as u32,
            light_count: self.lights.len() as u32,
            first_sky_light: self.keys.iter().filter(|key| matches!(key, LightKey::Scene(_))).count() as u32,
            emitter_count: self.emitters.count,
            emitter_weight: self.emitters.weight,
            last_bounce: self.probes.last_bounce(),
            spread: Cones::spread(cones.aperture),
            glossy_scale: cones.glossy_scale.max(0.0),
            has_tint: atlas.has_tint.into(),
            unused: [0; 2],
            probe_size: (1 << octree.levels.probe) as f32,
            bounce_stride: self.probes.bounce_stride(),
        };
        if grid != std::mem::replace(&mut self.grid, grid) {
            queue.write_buffer(&self.grid_uniform, 0, bytemuck::bytes_of(&grid));
        }
    }

    pub fn bytes(&self) -> u64 {
        self.demand.bytes(self.storage.capacity)
    }

    pub fn named(&self) -> Vec<Named<'_>> {
        let own: [Named; 5] = [
            ("grid", &self.grid_uniform),
            ("lights", &self.light_uniform),
            ("probe_light", &self.probes.light),
            ("trilinear", &self.trilinear),
            ("nearest", &self.nearest),
        ];
        [&own[..], &self.storage.named(), &self.shadows.named(), &self.sky_maps.named()].concat()
    }

    /// [`Self::named`], free of any borrow.
    pub fn shared(&self) -> Vec<(&'static str, Resource)> {
        self.named().into_iter().map(|(name, bindable)| (name, bindable.resource())).collect()
    }
}
