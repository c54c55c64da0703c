//! The values of options. Each error says what to write instead.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

use luahud::{Color, Follow, limits};

pub fn parse_name(text: &str) -> Result<String, &'static str> {
    if text.is_empty() || text.contains('/') { Err("use a word without '/'") } else { Ok(text.into()) }
}

pub fn parse_size(text: &str) -> Result<(u32, u32), String> {
    let parse_side = |side: &str| side.parse().ok().filter(|side| (1..=limits::PICTURE_SIDE).contains(side));
    if let Some((width, height)) = text.split_once(['x', 'X'])
        && let Some(width) = parse_side(width)
        && let Some(height) = parse_side(height)
    {
        return Ok((width, height));
    }
    Err(format!("write a width and a height, as in 1280x720, from 1 to the limit of {}", limits::PICTURE_SIDE))
}

fn parse_number(text: &str, least: f64, most: f64) -> Result<f64, String> {
    match text.parse() {
        Ok(number) if (least..=most).contains(&number) => Ok(number),
        _ => Err(format!("write a number from {least} to {most}")),
    }
}

pub fn parse_fps(text: &str) -> Result<f64, String> {
    parse_number(text, 0.01, 10_000.0)
}

pub fn parse_scale(text: &str) -> Result<f64, String> {
    parse_number(text, 0.1, 16.0)
}

pub fn parse_color(text: &str) -> Result<Color, luahud::Error> {
    if let Some(digits) = text.strip_prefix("0x")
        && digits.len() == 8
        && let Ok(packed) = u32::from_str_radix(digits, 16)
    {
        return Ok(Color(packed));
    }
    text.parse()
}

pub fn parse_follow(text: &str) -> Result<Follow, &'static str> {
    if text.is_empty() {
        return Err("write a part of the window's title, or its id as xwininfo prints it");
    }
    if let Some(digits) = text.strip_prefix("0x")
        && let Ok(id) = u32::from_str_radix(digits, 16)
    {
        return Ok(Follow::Window(id.into()));
    }
    Ok(Follow::Title(text.into()))
}

pub fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    if let Ok(port) = text.parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let address = text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    address.ok_or("write a port, as in 47269, or an address and a port, as in 0.0.0.0:47269")
}
