package groundgraph.web;

import java.io.InputStream;
import javax.ws.rs.GET;
import javax.ws.rs.Path;
import javax.ws.rs.Produces;

/** Serves Browser's guide from Neo4j's own port, so that no other process has to be running. */
@Path("/")
public class Guide {
    @GET
    @Path("guide.html")
    @Produces("text/html; charset=utf-8")
    public InputStream guide() {
        return Guide.class.getResourceAsStream("guide.html");
    }
}
