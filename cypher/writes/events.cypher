UNWIND $events AS stated
CREATE (event:Event)
SET event = stated, event.world = $world
