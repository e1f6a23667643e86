// The one way to the server: its public GraphQL API.

import { update } from "./state.js";

export class Offline extends Error {}

// Never a cookie, which a browser would also send to every other port of this host.
const TOKEN = "groundgraph-token";

export const keptToken = () => sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);

export function keepToken(token, isLasting) {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(TOKEN);
  if (token) (isLasting ? localStorage : sessionStorage).setItem(TOKEN, token);
}

export function graphql(query, variables = {}, token = keptToken()) {
  return send({ headers: { "content-type": "application/json" }, body: JSON.stringify({ query, variables }) }, token);
}

/** Reads `fields` of a world at a time. `declared` names any further variables that they use. */
export async function readWorld(fields, variables, declared = "") {
  const query = `query ($world: String!, $at: DateTime ${declared}) { world(name: $world, at: $at) { ${fields} } }`;
  return (await graphql(query, variables)).world;
}

/** Sends `files` as the variable `$files`. */
export function upload(query, variables, files) {
  const body = new FormData();
  body.set("operations", JSON.stringify({ query, variables: { ...variables, files: files.map(() => null) } }));
  body.set("map", JSON.stringify({ ...files.map((_, index) => [`variables.files.${index}`]) }));
  files.forEach((file, index) => body.set(index, file));
  return send({ body }, keptToken());
}

async function send(request, token) {
  const headers = { ...request.headers, ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch("graphql", { method: "POST", ...request, headers }).catch(() => {
    throw new Offline("The service cannot be reached.");
  });
  if (response.status === 401 && token === keptToken()) update({ needsToken: true, caller: null, playing: false });
  if (!response.ok) throw new Error(await response.text());
  const { data, errors } = await response.json();
  if (!errors) return data;
  const code = errors[0].extensions?.code;
  throw Object.assign(new (code === "Unavailable" ? Offline : Error)(errors[0].message), { code });
}
