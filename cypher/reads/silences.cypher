// include moment
// include silences
RETURN silence.key AS key, silence.ids AS ids, silence.reason AS reason ORDER BY key
