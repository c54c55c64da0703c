//! Reference pictures.
