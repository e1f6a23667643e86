// @neo4j/graphql over ground.near, on GraphQL Yoga with compiled queries. It prints its port once every process listens.
import cluster from "node:cluster";
import { createServer } from "node:http";
import { useGraphQlJit } from "@envelop/graphql-jit";
import { Neo4jGraphQL } from "@neo4j/graphql";
import { createYoga } from "graphql-yoga";
import neo4j from "neo4j-driver";

const typeDefs = `
  type Entity @node { id: String!, label: String! }
  type Found { id: String!, label: String! }
  type Neighbour { distance: Float!, entity: Found! }
  type Query {
    near(world: String!, id: String!, radius: Float!): [Neighbour!]! @cypher(columnName: "found", statement: """
      CALL ground.near($world, $id, $radius) YIELD id, label, distance
      RETURN {distance: distance, entity: {id: id, label: label}} AS found
    """)
  }`;

const processes = Number(process.argv[2]);
if (cluster.isPrimary) {
  let listening = 0;
  cluster.on("listening", (_, address) => ++listening === processes && console.log(address.port));
  process.on("SIGTERM", () => Object.values(cluster.workers).forEach((worker) => worker.process.kill()));
  for (let started = 0; started < processes; started++) cluster.fork();
} else {
  const { NEO4J_URI, NEO4J_USERNAME, NEO4J_PASSWORD } = process.env;
  const driver = neo4j.driver(NEO4J_URI, neo4j.auth.basic(NEO4J_USERNAME, NEO4J_PASSWORD));
  const schema = await new Neo4jGraphQL({ typeDefs, driver }).getSchema();
  const context = () => ({ sessionConfig: { database: "neo4j" } });
  const yoga = createYoga({ schema, context, plugins: [useGraphQlJit()], logging: "error", cors: false });
  createServer(yoga).listen(0, "127.0.0.1");
}
