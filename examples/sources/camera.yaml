# A stereo camera on the wall, 3 m up, looking along +y and 30 degrees down. One message a frame.
name: dock-camera
rows: detections
columns:
  time: $.header.stamp_ms
  label: class
  track_id: track
  x: position[0]
  y: position[1]
  z: position[2]
  confidence: score
  hard_hat: ppe.helmet
frame:
  name: dock-camera
  axes: camera-optical
  position: [10, 0, 3]
  yaw_deg: 90
  pitch_deg: 30
