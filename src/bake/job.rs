//! A bake from start to end.

use std::{
    collections::{BTreeMap, HashMap},
    ops::ControlFlow,
};

use glam::{DVec3, Vec3};

use super::{
    baked::Baked,
    error::BakeError,
    extent::Extent,
    finish,
    gather::Gatherer,
    layout::Layout,
    links::Links,
    obstacles::Obstacles,
    probes::Grid,
    progress::Progress,
    reflections::{self, Reflection},
    seams,
    settings::BakeSettings,
    sides,
    texels::Texels,
};
use crate::{
    gi::Route,
    gpu::Gpu,
    io::{Model, export::Export},
    scene::{Bounds, Material, Object, Scene},
    sensing::Station,
};

/// The octree is made finer for each cube of this many texels in turn, if the scene is larger than one. A leaf is then
/// at most about four texels wide.
const DISTRICT: f64 = 512.0;
/// The most districts along an axis. A scene that would need more gets larger ones.
const MOST_DISTRICTS_ALONG: f64 = 8.0;
/// The paths from each texel of a reflection.
const REFLECTION_PATHS: u32 = 16;

/// Bakes a model's light in its rest pose. Objects that its animation moves get no lightmap, and leave no shadow in
/// any. `progress` is told the share that is done, and can stop the bake.
pub fn bake(
    model: &Model,
    settings: &BakeSettings,
    progress: impl Fn(f32) -> ControlFlow<()> + Sync,
) -> Result<Baked, BakeError> {
    pollster::block_on(bake_on(&Gpu::headless()?, model.into(), settings, progress))
}

/// What is traced with one octree, as indices into the lists of texels, probes and reflections.
#[derive(Default)]
struct District {
    texels: Vec<usize>,
    /// The links between its texels, as indices into `texels`.
    pairs: Vec<[u32; 2]>,
    probes: Vec<(usize, DVec3)>,
    reflections: Vec<usize>,
}

/// Sorts all that is traced into districts. Each comes with the point at which its octree is finest, unless the scene is
/// only one district large.
fn districts(
    extent: &Extent,
    texels: &Texels,
    links: &Links,
    probes: Vec<(usize, DVec3)>,
    reflections: &[DVec3],
) -> Vec<(Option<DVec3>, District)> {
    let size = if extent.core.is_empty() { DVec3::ZERO } else { extent.core.size() };
    let count =
        (size / (DISTRICT * extent.texel)).ceil().clamp(DVec3::ONE, DVec3::splat(MOST_DISTRICTS_ALONG));
    let cell = |point: DVec3| {
        ((point - extent.core.min) / size * count).as_uvec3().min(count.as_uvec3() - 1).to_array()
    };
    let mut all = BTreeMap::<_, District>::new();
    let places = Vec::from_iter(texels.list.iter().enumerate().map(|(number, texel)| {
        let (cell, own) = (cell(texel.position), &mut all.entry(cell(texel.position)).or_default().texels);
        own.push(number);
        (cell, own.len() as u32 - 1)
    }));
    for [a, b] in
        links.pairs.iter().map(|pair| pair.map(|texel| places[texel as usize])).filter(|[a, b]| a.0 == b.0)
    {
        all.entry(a.0).or_default().pairs.push([a.1, b.1]);
    }
    probes.into_iter().for_each(|probe| all.entry(cell(probe.1)).or_default().probes.push(probe));
    reflections
        .iter()
        .enumerate()
        .for_each(|(number, &point)| all.entry(cell(point)).or_default().reflections.push(number));
    let middle = |cell| extent.core.min + (glam::UVec3::from(cell).as_dvec3() + 0.5) / count * size;
    all.into_iter().map(|(cell, district)| ((count != DVec3::ONE).then(|| middle(cell)), district)).collect()
}

/// Like [`bake`], on a device of yours and without blocking in a browser. `progress` may stop it.
pub async fn bake_on(
    gpu: &Gpu,
    export: Export,
    settings: &BakeSettings,
    progress: impl Fn(f32) -> ControlFlow<()> + Sync,
) -> Result<Baked, BakeError> {
    settings.check()?;
    export.check().map_err(|error| BakeError::TooLarge(error.to_string()))?;
    let (progress, mut still) = (Progress::new(&progress), export.scene.clone());
    let moving = Vec::from_iter(
        export.performances.iter().flat_map(|performance| performance.objects_in(&export.scene)),
    );
    moving.iter().for_each(|&object| still.objects.remove(object));
    progress.tell(0.0)?;

    let mut obstacles = Obstacles::new(&still);
    sides::find(&mut obstacles);
    let extent = Extent::of(&obstacles, settings)?;
    let visited = export
        .performances
        .iter()
        .map(|performance| performance.sweep(&export.scene))
        .fold(extent.core, Bounds::union);
    let mut grid = Grid::new(visited, extent.texel, settings.maps.probe_spacing)?;
    let layout = Layout::new(&obstacles, &extent, settings.maps.size, progress.part(0.02, 0.08))?;
    let texels = Texels::new(&layout, &obstacles)?;
    progress.tell(0.08)?;
    let mut links = Links::new(&texels, &obstacles);
    let stitches = seams::find(&texels, &obstacles, extent.texel, &mut links);
    let districts = districts(&extent, &texels, &links, grid.places(&obstacles), &settings.reflections);

    let station = Station::new(gpu, &still, (&settings.voxels, &settings.cones), |share| {
        progress.report(0.1 + 0.04 * share)
    })?;
    let mut gatherer = Gatherer { station, settings, is_software: gpu.is_software() };
    let (mut lux, mut reflections) = (vec![Vec3::ZERO; texels.list.len()], BTreeMap::new());
    for (number, (viewpoint, district)) in districts.iter().enumerate() {
        let share = |number: usize| 0.14 + 0.83 * number as f32 / districts.len() as f32;
        let progress = progress.part(share(number), share(number + 1));
        gatherer.station.settle(viewpoint.as_slice(), |share| progress.report(0.1 * share)).await?;
        let own = Vec::from_iter(district.texels.iter().map(|&texel| &texels.list[texel]));
        let found = gatherer.texels(&texels, &own, &district.pairs, progress.part(0.1, 0.9)).await?;
        district.texels.iter().zip(found).for_each(|(&texel, found)| lux[texel] = found);

        let sensors = Vec::from_iter(district.probes.iter().copied().flat_map(Grid::sensors));
        // An engine draws the first light of lamps and suns on whatever moves, but not that of a sun in the sky's map.
        let [around, suns] = [(Route::Around, settings.paths().next_power_of_two()), (Route::Lights, 4)]
            .map(|(route, count)| Gatherer::paths(route, false, 0..count));
        let mut found = gatherer.trace(&sensors, &around, progress.part(0.9, 1.0)).await?;
        let sunlight = gatherer.trace(&sensors, &suns, progress.part(1.0, 1.0)).await?;
        found.iter_mut().zip(sunlight).for_each(|(lux, sunlight)| *lux += sunlight);
        district
            .probes
            .iter()
            .zip(found.as_chunks().0)
            .for_each(|(&(index, _), &probe)| grid.probes[index] = Some(probe));

        for &number in &district.reflections {
            let paths =
                Gatherer::paths(Route::Ahead(2.0 / reflections::SIDE as f32), false, 0..REFLECTION_PATHS);
            let point = settings.reflections[number];
            let sharp = gatherer.trace(&Reflection::sensors(point), &paths, progress.part(1.0, 1.0)).await?;
            reflections.insert(number, Reflection::new(point, sharp));
        }
    }
    drop(gatherer);
    grid.fill();
    let maps = finish::lightmaps(&texels, &lux, &links, &stitches);
    progress.tell(1.0)?;

    let warn = |&group: &usize| {
        let name = &obstacles.groups[group].drawable.object.name;
        format!("'{name}' cannot be unwrapped, since its triangles have no area; the probes light it")
    };
    let mut baked = Baked {
        export,
        uvs: HashMap::new(),
        rects: HashMap::new(),
        origins: HashMap::new(),
        maps,
        grid,
        reflections: reflections.into_values().collect(),
        has_direct: settings.maps.direct,
        density: extent.texel.recip(),
        warnings: layout.unmapped.iter().map(warn).collect(),
    };
    replace_objects(&mut baked, layout, &obstacles);
    Ok(baked)
}

/// Puts the layout's parts in the place of the objects that they were made of.
fn replace_objects(baked: &mut Baked, layout: Layout, obstacles: &Obstacles) {
    let Scene { meshes, materials, objects, .. } = &mut baked.export.scene;
    let mut one_sided = HashMap::new();
    for part in layout.parts {
        let group = &obstacles.groups[part.group];
        let (mesh, mut material) = (meshes.add(part.mesh), group.drawable.object.material);
        if part.is_backed {
            let single = || Material { double_sided: false, ..group.drawable.material.clone() };
            material = *one_sided.entry(material).or_insert_with(|| materials.add(single()));
        }
        baked.uvs.insert(mesh, part.uvs);
        let copies = Vec::from_iter(
            group.instances.iter().map(|&instance| &obstacles.world.instances[instance]).zip(part.rects),
        );
        for copies in copies.chunk_by(|a, b| a.0.drawable.id == b.0.drawable.id) {
            let own = copies[0].0.drawable;
            let transforms = copies.iter().map(|(instance, _)| instance.world_from_mesh).collect();
            let object = objects.add(Object {
                name: own.object.name.clone(),
                mesh,
                material,
                transforms,
                facing: Vec::new(),
            });
            baked.rects.insert(object, copies.iter().map(|&(_, rect)| rect).collect());
            baked.origins.insert(object, own.id);
        }
    }
    baked.origins.values().for_each(|&object| objects.remove(object));
}
