// Draws all the IN edges afresh.
// include moment
// include zones
FOREACH (edge IN [(zone)<-[edge:IN]-() | edge] | DELETE edge)
WITH world, zone, null AS labels
// include zone_members
CREATE (other)-[:IN]->(zone)
