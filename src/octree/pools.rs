//! The arrays that regions share, each with a free list.

use super::{
    contour::Contour,
    records::{Faces, Probe, Site, Tile, TileOwner},
    region::{Ranges, Region},
    store::{Allocator, Store},
};

#[derive(Clone, Debug, Default)]
pub struct Pools {
    pub tiles: Store<Tile>,
    pub owners: Store<TileOwner>,
    pub contours: Store<Contour>,
    pub faces: Store<Faces>,
    pub sites: Store<Site>,
    pub probes: Store<Probe>,
    pub(super) tile_space: Allocator,
    pub(super) surfel_space: Allocator,
    pub(super) probe_space: Allocator,
}

impl Pools {
    pub(super) fn new() -> Self {
        let mut pools = Self::default();
        // A pointer of 0 means that there is no tile.
        let unused = pools.tile_space.allocate(1);
        pools.tiles.edit(unused.clone());
        pools.owners.edit(unused);
        pools
    }

    pub(super) fn allocate(&mut self, region: &Region) -> Ranges {
        Ranges {
            tiles: self.tile_space.allocate(region.tiles.len()),
            surfels: self.surfel_space.allocate(region.contours.len()),
            probes: self.probe_space.allocate(region.probes.len()),
        }
    }

    /// Nothing on the GPU reaches a released range, so it is left as it is.
    pub(super) fn release(&mut self, ranges: &Ranges) {
        self.tile_space.release(ranges.tiles.clone());
        self.surfel_space.release(ranges.surfels.clone());
        self.probe_space.release(ranges.probes.clone());
    }

    pub(super) fn write<'a>(&mut self, all: impl Iterator<Item = (&'a Ranges, &'a Region)> + Clone) {
        self.tiles.write_all(all.clone().map(|(at, region)| (&at.tiles, &region.tiles)));
        self.owners.write_all(all.clone().map(|(at, region)| (&at.tiles, &region.owners)));
        self.contours.write_all(all.clone().map(|(at, region)| (&at.surfels, &region.contours)));
        self.faces.write_all(all.clone().map(|(at, region)| (&at.surfels, &region.faces)));
        self.sites.write_all(all.clone().map(|(at, region)| (&at.surfels, &region.sites)));
        self.probes.write_all(all.map(|(at, region)| (&at.probes, &region.probes)));
    }

    /// Drops what lies past the last range in use, and marks the rest as not yet sent to the GPU.
    pub(super) fn restart(&mut self) {
        self.tiles.restart(self.tile_space.end());
        self.owners.restart(self.tile_space.end());
        self.contours.restart(self.surfel_space.end());
        self.faces.restart(self.surfel_space.end());
        self.sites.restart(self.surfel_space.end());
        self.probes.restart(self.probe_space.end());
    }
}
