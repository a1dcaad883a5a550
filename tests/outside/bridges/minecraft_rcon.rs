use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::Value;

use super::StandIn;
use crate::program::{Desk, is_about, until};

#[derive(Debug, Default)]
struct World {
    /// By the name that is shown: how far south they are. Everyone faces south, and walks until they are 12 in.
    players: BTreeMap<String, f64>,
    /// Makes the list of positions exactly two full packets long.
    is_padded: bool,
    restarts: bool,
    connections: u32,
    empty_replies: u32,
    bars: BTreeMap<String, String>,
}

impl World {
    fn run(&mut self, command: &str) -> String {
        let each = |numbers: &dyn Fn(f64) -> String| -> String {
            self.players
                .iter()
                .map(|(shown, &south)| format!("{shown} has the following entity data: [{}]", numbers(south)))
                .collect()
        };
        let reply = match command.strip_prefix("execute as @a run data get entity @s ") {
            Some("Rotation") => each(&|_| "0.0f, 1.0E-4f".to_owned()),
            Some("Pos") => {
                let reply = each(&|south| format!("1.25E1d, 64.0d, {south:?}d"));
                self.players.values_mut().for_each(|south| *south = (*south + 0.2).min(12.0));
                if self.is_padded { " ".repeat(8192 - reply.len()) + &reply } else { reply }
            }
            _ => {
                let ["title", name, "actionbar", json] = command.splitn(4, ' ').collect::<Vec<_>>()[..] else {
                    panic!("{command}")
                };
                assert!(["Alex", "Steve"].contains(&name), "{command}");
                self.bars.insert(
                    name.to_owned(),
                    serde_json::from_str::<Value>(json).unwrap()["text"].as_str().unwrap().to_owned(),
                );
                return format!("Showing new actionbar title for {name}");
            }
        };
        self.empty_replies += u32::from(reply.is_empty());
        if reply.is_empty() { "No entity was found".to_owned() } else { reply }
    }
}

/// Like the game's, it takes whatever one read gives to be exactly one request.
fn serve(mut stream: TcpStream, world: &Mutex<World>) -> io::Result<()> {
    let (mut buffer, mut is_logged_in) = ([0; 4096], false);
    while let length @ 1.. = stream.read(&mut buffer)? {
        std::thread::sleep(Duration::from_millis(2));
        let (request, mut world) = (&buffer[..length], world.lock().unwrap());
        let [claimed, id, kind] = [0, 4, 8].map(|at| i32::from_le_bytes(request[at..at + 4].try_into().unwrap()));
        assert!(claimed as usize == length - 4 && length - 14 <= 1446 && request.ends_with(&[0, 0]), "{request:?}");
        stream.set_nonblocking(true)?;
        assert!(!matches!(stream.peek(&mut [0]), Ok(1..)), "a request was pipelined");
        stream.set_nonblocking(false)?;
        let text = std::str::from_utf8(&request[12..length - 2]).unwrap();
        let packet = |id: i32, kind: i32, payload: &[u8]| {
            [[payload.len() as i32 + 10, id, kind].map(i32::to_le_bytes).as_flattened(), payload, &[0, 0]].concat()
        };
        if std::mem::take(&mut world.restarts) {
            break;
        } else if kind == 3 {
            is_logged_in = text == "secret";
            world.connections += u32::from(is_logged_in);
            stream.write_all(&packet(if is_logged_in { id } else { -1 }, 2, b""))?;
        } else {
            assert!(is_logged_in && kind == 2);
            world.run(text).as_bytes().chunks(4096).try_for_each(|piece| stream.write_all(&packet(id, 0, piece)))?;
        }
    }
    Ok(())
}

#[test]
fn players_come_and_go_and_each_reads_their_own_cue() {
    let (desk, game) = (Desk::new(), StandIn::start(World::default(), serve));
    let _server = desk.serve("--profile minecraft");
    let line = |code: String, password| {
        format!("bridge minecraft-rcon --rcon {} --password {password} --join {code}", game.address)
    };
    desk.write("game.code", &desk.run("enroll game --gateway"));
    desk.write("password", "secret\r\n");
    desk.fails(&line(desk.read("game.code"), "guess"), "rcon.password");
    let bridge = desk.start(&format!(
        "bridge minecraft-rcon --rcon {} --password-file password --join-file game.code",
        game.address
    ));
    until(|| game.state().empty_replies, |&count| count > 0);

    let shown = ["Alex", "§c[Chief] §rSteve§r", "@a", "x\"};op"];
    game.state().players = shown.map(|name| (name.to_owned(), 0.0)).into();
    let alex = until(|| desk.responder("Alex@game"), |alex| is_about(&alex["route"]["length_m"], 12.0, 0.5));
    assert!(is_about(&alex["position"][0], 12.5, 0.01) && is_about(&alex["heading"]["deg"], 180.0, 0.01), "{alex}");
    assert!(bridge.stderr().contains("NOT GUIDED") && desk.json("status")["responders"].as_array().unwrap().len() == 2);

    game.state().is_padded = true;
    desk.run("order evacuate --responder Steve@game");
    let bars =
        until(|| game.state().bars.clone(), |bars| bars.get("Steve").is_some_and(|bar| bar == "↓ TURN AROUND ↓  12 m"));
    assert!(!bars.contains_key("Alex") && game.state().connections == 1, "{bars:?}");

    game.state().restarts = true;
    game.state().players.remove("Alex");
    until(|| desk.responder("Alex@game"), |alex| alex["online"]["tracker"] == false);
    desk.run("order cancel --all");
    until(|| game.state().bars.clone(), |bars| bars["Steve"].is_empty());
    assert_eq!(game.state().connections, 2);
    desk.fails(&line(desk.run("enroll ana"), "secret"), "enroll --gateway");
}
