//! The poses of a differential-drive base, which turns on the spot and drives straight.

use glam::Vec2;
use std::f32::consts::{PI, TAU};

/// The most that the base moves, and turns, from one frame to the next.
const STEP_M: f32 = 0.18;
const STEP_TURN: f32 = 0.35;

#[derive(Clone, Copy)]
pub struct Stop {
    pub position: Vec2,
    pub yaw: f32,
}

/// A stop for each frame.
pub struct Path {
    pub stops: Vec<Stop>,
    pub now: Stop,
}

impl Path {
    pub fn starting(position: Vec2, yaw: f32) -> Self {
        let now = Stop { position, yaw };
        Self { stops: vec![now], now }
    }

    /// Moves to `next` in so many equal frames.
    pub fn glide(&mut self, next: Stop, frames: f32) {
        let start = std::mem::replace(&mut self.now, next);
        self.now.yaw = next.yaw.rem_euclid(TAU);
        let shares = (1..=frames as usize).map(|frame| frame as f32 / frames);
        self.stops.extend(shares.map(|share| Stop {
            position: start.position.lerp(next.position, share),
            yaw: start.yaw + (next.yaw - start.yaw) * share,
        }));
    }

    pub fn turn(&mut self, angle: f32) {
        // A slight turn is made between frames, with the next move.
        self.glide(Stop { yaw: self.now.yaw + angle, ..self.now }, (angle.abs() / STEP_TURN - 0.3).ceil());
    }

    pub fn drive_to(&mut self, position: Vec2) {
        let way = position - self.now.position;
        if way != Vec2::ZERO {
            self.turn((way.to_angle() - self.now.yaw + PI).rem_euclid(TAU) - PI);
            self.glide(Stop { position, ..self.now }, (way.length() / STEP_M).ceil());
        }
    }
}
