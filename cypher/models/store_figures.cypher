UNWIND $figures AS properties
MERGE (figure:ModelFigure {model: properties.model, measure: properties.measure})
SET figure = properties
