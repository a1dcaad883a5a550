//! The path-finding service.

use std::sync::Arc;

use actix_web::http::StatusCode;
use actix_web::web::{self, Data, Json, Query};
use actix_web::{Either, HttpResponse};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Api, Failure};
use crate::floorplan::{Agent, Floorplan, Link, Path, Router};
use crate::geometry::Vec3;
use crate::scene::{Hazard, Hazards};

/// Graphs are kept for this many sizes of agent.
const MOST_ROUTERS: usize = 8;

/// Least recently used first.
#[derive(Default)]
pub struct Routers(Mutex<Vec<Router>>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "PathRequest")]
pub struct Errand {
    /// At the feet.
    from: Vec3,
    to: Vec3,
    /// walker (the default), wheelchair or stretcher. The fields below replace its own.
    agent: Option<String>,
    /// Metres from its middle to anything solid.
    clearance_m: Option<f64>,
    height_m: Option<f64>,
    avoid: Option<Vec<Link>>,
}

#[derive(Deserialize)]
pub struct Reply {
    format: Option<String>,
    limit: Option<usize>,
}

pub async fn find(
    api: Data<Api>,
    Query(reply): Query<Reply>,
    Json(errand): Json<Errand>,
) -> Result<Either<Json<Path>, HttpResponse>, Failure> {
    let Errand { from, to, agent, clearance_m, height_m, avoid } = errand;
    let agent = Agent::named(agent.as_deref().unwrap_or("walker"))
        .and_then(|agent| agent.with(clearance_m, height_m, avoid))
        .map_err(Failure::refused)?;
    if !from.is_plausible() || !to.is_plausible() {
        return Err(Failure::refused("that point is out of the world"));
    }
    let (plan, hazards) =
        api.source.look(None, |incident, _, _| (incident.plan(), Vec::from_iter(incident.hazards()))).await?;
    let (_, plan) = plan.ok_or_else(|| Failure::new(StatusCode::CONFLICT, "no floor plan is loaded"))?;
    let finding = web::block(move || {
        let plan = with_hazards(plan, &hazards);
        let mut routers = api.routers.0.lock();
        let known = routers.iter().position(|router| router.agent == agent).map(|index| routers.remove(index));
        let mut router = known.unwrap_or_else(|| Router::new(plan.clone(), agent));
        router.follow(plan);
        let path = router.path(from, to);
        routers.push(router);
        if routers.len() > MOST_ROUTERS {
            routers.remove(0);
        }
        path
    });
    let path = finding.await.map_err(Failure::unavailable)?;
    match reply.format.as_deref() {
        None | Some("json") => Ok(Either::Left(Json(path))),
        Some("text") => Ok(Either::Right(
            HttpResponse::Ok().content_type("text/plain; charset=utf-8").body(path.compact(reply.limit)),
        )),
        Some(_) => Err(Failure::malformed("the format is json or text")),
    }
}

/// A blocked hazard is one more solid, and a stair that it touches is no way.
fn with_hazards(mut plan: Arc<Floorplan>, hazards: &[Hazard]) -> Arc<Floorplan> {
    let solids: Vec<_> = hazards.iter().filter_map(|hazard| hazard.obstacle()).collect();
    if !solids.is_empty() {
        let (plan, hazards) = (Arc::make_mut(&mut plan), Hazards::from_iter(hazards.iter().copied()));
        plan.obstacles.extend(solids);
        plan.connectors.retain(|way| {
            way.points
                .windows(2)
                .all(|leg| hazards.toll_m(leg[0], leg[1]).is_finite() && hazards.depth_m(leg[0]) <= 0.0)
        });
    }
    plan
}
