//! Several models as one. The first keeps its handles, and the parts of the others are added to it.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    sync::Arc,
};

use glam::{DAffine3, Quat};
use voxcone::{
    io::Model,
    scene::{self, Id, Light, Material, Mesh, Object, Performance, Pool, Projection, Scene, Texture},
};

use super::{parts::Part, placement::Placement};

/// A part's handle in its own model, and in the whole.
type Handles<T> = HashMap<Id<T>, Id<T>>;

/// The textures in the whole, and the meshes that never deform, by their addresses. All uses of a file share them.
#[derive(Default)]
struct Shared {
    textures: HashMap<*const Texture, Id<Texture>>,
    meshes: HashMap<*const Mesh, Id<Mesh>>,
}

/// The handles in the whole of those of `own` that are `known` there.
fn find_shared<T: Clone>(own: &Pool<T>, known: &HashMap<*const T, Id<T>>) -> Handles<T> {
    own.iter().filter_map(|(id, part)| Some((id, *known.get(&&raw const *part)?))).collect()
}

impl Shared {
    /// `textures` and `meshes` give the handles of a model's parts in the whole.
    fn add(
        &mut self,
        model: &Model,
        textures: impl Fn(Id<Texture>) -> Id<Texture>,
        meshes: impl Fn(Id<Mesh>) -> Id<Mesh>,
    ) {
        let deformed = HashSet::<_>::from_iter(model.animation.deformed_meshes());
        let still = model.scene.meshes.iter().filter(|(id, _)| !deformed.contains(id));
        self.meshes.extend(still.map(|(id, mesh)| (&raw const *mesh, meshes(id))));
        self.textures
            .extend(model.scene.textures.iter().map(|(id, texture)| (&raw const *texture, textures(id))));
    }
}

/// The parts of one model in the whole, in their own order.
#[derive(Clone, Debug, Default)]
pub struct Member {
    pub objects: Vec<Id<Object>>,
    pub materials: Vec<Id<Material>>,
    pub lights: Vec<Id<Light>>,
    pub cameras: std::ops::Range<usize>,
}

/// A model after the first. It is posed by itself, and what that changes is carried over.
#[derive(Clone, Debug)]
struct Guest {
    name: String,
    model: Arc<Model>,
    posed: Scene,
    textures: Handles<Texture>,
    meshes: Handles<Mesh>,
    materials: Handles<Material>,
    objects: Handles<Object>,
    lights: Handles<Light>,
    first_camera: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Assembly {
    /// The first model's, and then the guests'.
    pub members: Vec<Member>,
    guests: Vec<Guest>,
    owners: HashMap<Id<Object>, usize>,
    placed: RefCell<Option<Placed>>,
}

/// What a placement does to a model's objects.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stand {
    transform: DAffine3,
    turn: Quat,
    is_hidden: bool,
}

impl Stand {
    fn of(place: &Placement) -> Self {
        Self { transform: place.transform(), turn: place.turn().as_quat(), is_hidden: place.hidden }
    }

    fn changes_nothing(&self) -> bool {
        self.transform == DAffine3::IDENTITY && !self.is_hidden
    }

    fn apply(&self, objects: &mut Pool<Object>, id: Id<Object>) {
        let Some(object) = objects.get_mut(id) else { return };
        object.transforms.retain(|_| !self.is_hidden);
        object.facing.retain(|_| !self.is_hidden);
        object.transforms.iter_mut().for_each(|copy| *copy = self.transform * *copy);
        object.facing.iter_mut().for_each(|facing| *facing = self.turn * *facing);
    }
}

/// The objects that were last placed, so that an animation's frame pays only for those that it moves.
#[derive(Clone, Debug)]
struct Placed {
    stands: Vec<Stand>,
    before: Pool<Object>,
    after: Pool<Object>,
}

fn handles<T: Clone>(pool: &Pool<T>) -> Vec<Id<T>> {
    pool.iter().map(|(id, _)| id).collect()
}

/// Puts the parts of `own` that are not those of `before` into `whole`, as `adapt` makes them.
fn carry<T: Clone>(
    [own, before]: [&Pool<T>; 2],
    whole: &mut Pool<T>,
    handles: &mut Handles<T>,
    adapt: impl Fn(Id<T>, &Arc<T>) -> Option<Arc<T>>,
) {
    for (id, part) in own.changed_slots(before).filter_map(|slot| own.at(slot)) {
        match (adapt(id, part), handles.get(&id)) {
            (Some(part), Some(&known)) => whole.replace_shared(known, part),
            (Some(part), None) => _ = handles.insert(id, whole.add_shared(part)),
            (None, _) => {}
        }
    }
}

impl Guest {
    fn carry_over(&mut self, before: &Scene, whole: &mut Scene) {
        let Self { name, posed, textures, meshes, materials, objects, lights, .. } = self;
        let named = |label: String| format!("{name}/{label}");
        carry([&posed.textures, &before.textures], &mut whole.textures, textures, |_, texture| {
            Some(texture.clone())
        });
        carry([&posed.meshes, &before.meshes], &mut whole.meshes, meshes, |_, mesh| Some(mesh.clone()));
        carry([&posed.materials, &before.materials], &mut whole.materials, materials, |id, own| {
            let mut material = with!(Material { name: named(own.label(id)), ..Material::clone(own) });
            for slot in material.texture_slots_mut() {
                slot.texture = *textures.get(&slot.texture)?;
            }
            Some(material.into())
        });
        carry([&posed.objects, &before.objects], &mut whole.objects, objects, |id, own| {
            let (mesh, material) = (*meshes.get(&own.mesh)?, *materials.get(&own.material)?);
            Some(with!(Object { name: named(own.label(id)), mesh, material, ..Object::clone(own) }).into())
        });
        carry([&posed.lights, &before.lights], &mut whole.lights, lights, |id, own| {
            Some(with!(Light { name: named(own.label(id)), ..Light::clone(own) }).into())
        });
        whole.cameras[self.first_camera..][..posed.cameras.len()].clone_from_slice(&posed.cameras);
    }
}

impl Assembly {
    /// Adds the models of `places` to `whole`, which holds the first.
    pub fn new(whole: &mut Model, places: &[Placement]) -> Self {
        let Scene { objects, materials, lights, cameras, .. } = &whole.scene;
        let first = Member {
            objects: handles(objects),
            materials: handles(materials),
            lights: handles(lights),
            cameras: 0..cameras.len(),
        };
        let mut assembly = Self { members: vec![first], ..Self::default() };
        let mut shared = Shared::default();
        shared.add(whole, |id| id, |id| id);
        for place in places {
            assembly.add(
                whole,
                &mut shared,
                &place.name,
                place.file.as_ref().map(|file| file.model.clone()).unwrap_or_default(),
            );
        }
        let owned = assembly
            .members
            .iter()
            .enumerate()
            .flat_map(|(model, member)| member.objects.iter().map(move |&id| (id, model)));
        assembly.owners = owned.collect();
        assembly
    }

    fn add(&mut self, whole: &mut Model, shared: &mut Shared, name: &str, model: Arc<Model>) {
        fn in_order<T: Clone>(own: &Pool<T>, handles: &Handles<T>) -> Vec<Id<T>> {
            own.iter().filter_map(|(id, _)| handles.get(&id).copied()).collect()
        }
        let (own, first_camera) = (&model.scene, whole.scene.cameras.len());
        whole.scene.cameras.extend_from_slice(&own.cameras);
        let (materials, objects, lights) = Default::default();
        let mut guest = Guest {
            name: name.into(),
            model: model.clone(),
            posed: own.clone(),
            textures: find_shared(&own.textures, &shared.textures),
            meshes: find_shared(&own.meshes, &shared.meshes),
            materials,
            objects,
            lights,
            first_camera,
        };
        guest.carry_over(&Scene::default(), &mut whole.scene);
        shared.add(&model, |id| guest.textures[&id], |id| guest.meshes[&id]);
        self.members.push(Member {
            objects: in_order(&own.objects, &guest.objects),
            materials: in_order(&own.materials, &guest.materials),
            lights: in_order(&own.lights, &guest.lights),
            cameras: first_camera..whole.scene.cameras.len(),
        });
        self.guests.push(guest);

        if whole.scene.sky == Default::default() {
            whole.scene.sky = own.sky.clone();
        }
        whole.triangles += model.triangles;
        whole.source_voxels =
            whole.source_voxels.into_iter().chain(model.source_voxels).reduce(u64::saturating_add);
        whole.warnings.extend(model.warnings.iter().map(|warning| format!("{name}: {warning}")));
        whole.files.extend_from_slice(&model.files);
        whole.variants.add_names(&model.variants);
    }

    /// Whether it was made of these very models.
    pub fn holds(&self, places: &[Placement]) -> bool {
        let is_same = |(guest, place): (&Guest, &Placement)| {
            guest.name == place.name
                && place.file.as_ref().is_none_or(|file| Arc::ptr_eq(&file.model, &guest.model))
        };
        self.guests.len() == places.len() && self.guests.iter().zip(places).all(is_same)
    }

    /// The number of the model that an object came with.
    pub fn owner(&self, object: Id<Object>) -> Option<usize> {
        self.owners.get(&object).copied()
    }

    /// The guests' animations, before they are placed.
    pub fn performances(&self) -> impl Iterator<Item = Performance> {
        self.guests.iter().map(|guest| Performance {
            objects: scene::Handles(guest.objects.clone()),
            meshes: scene::Handles(guest.meshes.clone()),
            lights: scene::Handles(guest.lights.clone()),
            first_camera: guest.first_camera,
            ..Performance::of(guest.model.animation.clone())
        })
    }

    /// Of the guests' default clips.
    pub fn duration(&self) -> f32 {
        self.guests.iter().map(|guest| guest.model.animation.duration(None)).fold(0.0, f32::max)
    }

    /// Gives each guest its variant of this name, and its default clips at this time or its rest pose.
    pub fn pose(&mut self, whole: &mut Scene, variant: Option<&str>, time: Option<f32>) {
        for guest in &mut self.guests {
            let (Model { animation, variants, .. }, before) = (&*guest.model, guest.posed.clone());
            variants.apply(&mut guest.posed, variant);
            // An index past the last clip gives the rest pose.
            animation.pose(
                &mut guest.posed,
                time.is_none().then_some(animation.clips().len()),
                time.unwrap_or(0.0),
            );
            guest.carry_over(&before, whole);
        }
    }

    fn place_objects(&self, objects: &mut Pool<Object>, stands: Vec<Stand>) {
        let before = objects.clone();
        let has_same_objects = |last: &Placed| {
            let id = |pool: &Pool<Object>, slot| pool.at(slot).map(|(id, _)| id);
            before.changed_slots(&last.before).all(|slot| id(&before, slot) == id(&last.before, slot))
        };
        if let Some(last) = self.placed.take().filter(|last| last.stands == stands && has_same_objects(last))
        {
            *objects = last.after;
            for (id, object) in before.changed_slots(&last.before).filter_map(|slot| before.at(slot)) {
                objects.replace_shared(id, object.clone());
                let stand = self.owner(id).and_then(|model| stands.get(model));
                stand.filter(|stand| !stand.changes_nothing()).inspect(|stand| stand.apply(objects, id));
            }
        } else {
            for (member, stand) in
                self.members.iter().zip(&stands).filter(|(_, stand)| !stand.changes_nothing())
            {
                member.objects.iter().for_each(|&id| stand.apply(objects, id));
            }
        }
        self.placed.replace(Some(Placed { stands, before, after: objects.clone() }));
    }

    /// Moves each model's parts to its place. A lamp keeps its intensity.
    pub fn place<'a>(&self, whole: &mut Scene, places: impl Iterator<Item = &'a Placement>) {
        let places = Vec::from_iter(places);
        let stands = Vec::from_iter(places.iter().map(|place| Stand::of(place)));
        if stands.iter().all(Stand::changes_nothing) {
            return;
        }
        self.place_objects(&mut whole.objects, stands.clone());
        let each = self.members.iter().zip(places).zip(stands);
        for ((member, place), Stand { transform, turn, .. }) in
            each.filter(|(_, stand)| !stand.changes_nothing())
        {
            let scale = place.scale.unwrap_or(1.0) as f32;
            for &id in &member.lights {
                let Some(light) = whole.lights.get_mut(id) else { continue };
                (light.position, light.direction) =
                    (transform.transform_point3(light.position), turn * light.direction);
                light.radius *= scale;
                (light.range, light.enabled) =
                    (light.range.map(|range| range * scale), light.enabled && !place.hidden);
            }
            for camera in whole.cameras.get_mut(member.cameras.clone()).into_iter().flatten() {
                (camera.position, camera.rotation) =
                    (transform.transform_point3(camera.position), turn * camera.rotation);
                [camera.near, camera.far] =
                    [camera.near, camera.far].map(|plane| plane.map(|plane| plane * scale));
                if let Projection::Orthographic { height } = &mut camera.projection {
                    *height *= scale;
                }
            }
        }
    }
}
