//! Parts of the volume that need no adapter.
