// The one way to the server: its public GraphQL API.

export class Offline extends Error {}

export function graphql(query, variables = {}) {
  return send({ headers: { "content-type": "application/json" }, body: JSON.stringify({ query, variables }) });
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
  return send({ body });
}

async function send(request) {
  const response = await fetch("graphql", { method: "POST", ...request }).catch(() => {
    throw new Offline("The service cannot be reached.");
  });
  if (!response.ok) throw new Error(await response.text());
  const { data, errors } = await response.json();
  if (!errors) return data;
  const code = errors[0].extensions?.code;
  throw Object.assign(new (code === "Unavailable" ? Offline : Error)(errors[0].message), { code });
}
