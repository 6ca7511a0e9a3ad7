//! Systems on which no program can be confined.

use std::io;

pub fn check_confinement() -> io::Result<()> {
    Err(io::Error::other("that needs Linux, on x86-64 or ARM64"))
}

pub fn is_crowded() -> bool {
    false
}

#[cfg(target_os = "linux")]
pub struct Entrance;

#[cfg(target_os = "linux")]
impl Entrance {
    pub fn new(_cage: &super::Cage) -> io::Result<Entrance> {
        check_confinement().map(|()| Entrance)
    }

    pub fn enter(&self) -> io::Result<()> {
        check_confinement()
    }
}
