//! Models that are duplicated or removed, with the edits of their parts and the uses of their cameras.

use std::collections::HashMap;

use voxcone::scene::{Id, Pool};

use super::{
    assembly::Member,
    opened::Opened,
    parts::{Finder, Part},
    placement::{ModelFile, Placement},
};

/// The number of a part's model, and its place among that model's parts of its kind.
type Address = (usize, usize);

/// An edit's name and index for its part, unless it makes a new one.
type Naming<E> = fn(&mut E) -> Option<(&mut String, &mut Option<usize>)>;

/// The parts of one kind, before the list of models changed and after.
struct Renumbering<'a, T> {
    pools: [&'a Pool<T>; 2],
    members: [&'a [Member]; 2],
    parts: fn(&Member) -> &Vec<Id<T>>,
}

impl<T: Part> Renumbering<'_, T> {
    /// Gives each edit to the models that `heirs` names for its own.
    fn follow<E: Clone>(&self, edits: &mut Vec<E>, naming: Naming<E>, heirs: impl Fn(usize) -> Vec<usize>) {
        let numbered = self.members[0].iter().enumerate();
        let addresses: HashMap<Id<T>, Address> = numbered
            .flat_map(|(model, member)| {
                (self.parts)(member).iter().enumerate().map(move |(place, &id)| (id, (model, place)))
            })
            .collect();
        let finder = Finder::new(self.pools[0]);
        for mut edit in std::mem::take(edits) {
            let address =
                naming(&mut edit).and_then(|(name, index)| addresses.get(&finder.find(name, *index)?));
            let Some(&(model, place)) = address else {
                edits.push(edit);
                continue;
            };
            for id in heirs(model)
                .into_iter()
                .filter_map(|heir| (self.parts)(self.members[1].get(heir)?).get(place))
            {
                if let (Some((name, index)), Some(part)) = (naming(&mut edit), self.pools[1].get(*id)) {
                    (*name, *index) = (part.name().into(), Some(id.index()));
                }
                edits.push(edit.clone());
            }
        }
    }
}

impl Opened {
    /// Adds the model again in the same place, with the edits of its objects and materials, and gives
    /// the new one's number.
    pub fn duplicate_model(&mut self, model: usize) -> Option<usize> {
        let place = self.document.placements().nth(model)?.clone();
        let first = || Some(ModelFile { path: self.document.scene.clone()?, model: self.first.clone() });
        let file = place.file.clone().or_else(first)?;
        let new = self.document.models.len() + 1;
        self.change_models(
            |opened| _ = opened.document.add_model(file, Placement { hidden: false, ..place }),
            |old| if old == model { vec![old, new] } else { vec![old] },
        );
        Some(new)
    }

    /// Whether there would be another left.
    pub fn can_remove_model(&self) -> bool {
        self.document.model_names().nth(1).is_some()
    }

    pub fn remove_model(&mut self, model: usize) {
        if !self.can_remove_model() || model > self.document.models.len() {
            return;
        }
        let remove = |Self { document, .. }: &mut Self| match model {
            0 => (document.scene, document.placement, document.clip) = Default::default(),
            _ => _ = document.models.remove(model - 1),
        };
        self.change_models(remove, |old| {
            Vec::from_iter((old != model).then(|| old - usize::from(old > model && model > 0)))
        });
    }

    fn change_models(&mut self, change: impl FnOnce(&mut Self), heirs: impl Fn(usize) -> Vec<usize> + Copy) {
        let (before, members) = (self.rest.clone(), self.assembly.members.clone());
        // Set aside, so that none is warned of while it names a part that has gone.
        let document = &mut self.document;
        let (mut lights, mut materials, mut objects) = (
            std::mem::take(&mut document.lights),
            std::mem::take(&mut document.materials),
            std::mem::take(&mut document.objects),
        );
        let (camera, stops) = (document.camera.take(), std::mem::take(&mut document.film.path));
        change(self);
        self.update();
        let (after, members) = (&self.rest, [&members[..], &self.assembly.members]);
        // A light's edit holds its place in the world, which would not suit a second one.
        Renumbering { pools: [&before.lights, &after.lights], members, parts: |member| &member.lights }
            .follow(
                &mut lights,
                |edit| edit.kind.is_none().then_some((&mut edit.name, &mut edit.index)),
                |old| heirs(old).into_iter().take(1).collect(),
            );
        Renumbering {
            pools: [&before.materials, &after.materials],
            members,
            parts: |member| &member.materials,
        }
        .follow(&mut materials, |edit| Some((&mut edit.name, &mut edit.index)), heirs);
        Renumbering { pools: [&before.objects, &after.objects], members, parts: |member| &member.objects }
            .follow(&mut objects, |edit| Some((&mut edit.name, &mut edit.index)), heirs);
        (self.document.lights, self.document.materials, self.document.objects) = (lights, materials, objects);

        let renumbered = |old: usize| {
            let model = members[0].iter().position(|member| member.cameras.contains(&old))?;
            let heir = members[1].get(*heirs(model).first()?)?;
            heir.cameras.clone().nth(old - members[0][model].cameras.start)
        };
        let document = &self.document;
        let renamed = |stop: String| {
            let Some(old) = document.named_camera(&before, &stop) else { return Some(stop) };
            let new = renumbered(old)?;
            // Leading zeros tell an index from a name that is a number.
            let indices = (1_usize..).map(|width| format!("{new:0width$}"));
            [stop].into_iter().chain(indices).find(|name| document.named_camera(after, name) == Some(new))
        };
        let stops = stops.into_iter().filter_map(renamed).collect();
        (self.document.camera, self.document.film.path) = (camera.and_then(renumbered), stops);
    }
}
