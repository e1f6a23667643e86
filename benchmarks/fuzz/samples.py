"""Small sound inputs, which between them use most of what each parser knows."""

import json

RULES = [
    "{name: a, every: {label: [person], except: visitor, where: {age: {at_least: 18}}, in: dock, faster_than: 1 m/s},"
    " must: {keep: 7 ft 6 in, from: forklift, by: floor plan, plus: 1 s}, incident: {after: 1 s, gap: 2 min},"
    " unless: {any_of: [{linked_by: drives}, {barrier_between: wall, height: 1 m}]}}",
    "{name: b, every: person, must: {all_of: [{at_most: 2, at_least: 1, in: dock}, {have: {vest: [red, 3, true]}}]}}",
    "{name: c, every: box, must: [{headroom: 2 m}, {speed_under: 5 mph}, {free_width: 1 m, to: exit, along: aisle}]}",
]
ZONES = [
    "- {name: dock, type: bay, polygon: [[0, 0], [9, 0], [0, 8]], holes: [[[1, 1], [2, 1], [2, 2]]], z: [0, 8 ft]}"
    "\n- {name: gate, line: [[0, 0], [0, 4.5]]}\n",
    json.dumps({"type": "FeatureCollection", "features": [{
        "type": "Feature", "properties": {"name": "cage", "z_min": 0, "z_max": 2.4},
        "geometry": {"type": "MultiPolygon", "coordinates": [[[[0, 0], [4.5, 0], [4.5, 4], [0, 0]]]]},
    }]}, indent=1),
]  # fmt: skip
LABELS = [
    "sideloader: {parent: forklift, synonyms: [side loader], top_speed: 3, size: [4, 2, 2.5]}\ncart: {moves: true}\n"
]
CAMERAS = [
    "fx: 1000\nfy: 1000\ncx: 800\ncy: 500\nwidth: 1600\nheight: 1000\nheight_m: 1.5\n",
    "{horizontal_fov_deg: 70, width: 640, height: 480, distortion: [-0.1, 0.01, 0, 0], range_m: 30, depth_unit: mm,"
    " cameras: {a: {height_m: 3, pitch_deg: 20, x: 1, floor_z: 0, lens: fisheye},"
    " b: {world_from_camera: [[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 2]], up: z, axes: optical, lidar: a.bin,"
    " camera_from_lidar: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}}}",
    "{camera_matrix: {data: [1000, 0, 800, 0, 1000, 500, 0, 0, 1]},"
    " floor_points: [{pixel: [600, 650], floor: [10, 2]}, {pixel: [1000, 650], floor: [10, -2]},"
    " {pixel: [400, 800], floor: [5, 2]}, {pixel: [1200, 800], floor: [5, -2]}]}",
]
SOURCES = [
    "name: tags\nhold: 5 s\nsilence: 1 min\nmust_report: true\ntimezone: Europe/Berlin\n"
    'time_format: "%d.%m.%Y %H:%M:%S"\ncolumns: {id: Tag, label: Type, time: Seen, x: PosX, y: PosY}\n'
    'units: {position: mm}\nlabels: {FLT: forklift, Anchor: null}\ndecimal: ","\ndelimiter: ";"\nignore: [Battery]\n'
    "origin: corner\nconstants: {length: 2 ft, width: 1, height: 1, yaw_rad: 1}\n",
    "rows: detections\ncolumns: {time: $.header.stamp_ms, label: class, x: 'at[0]', y: 'at[1]', z: 'at[2]'}\n"
    "frame: {axes: camera-optical, position: [10, 0, 3], quaternion: {w: 1, x: 0, y: 0, z: 0}}\n"
    "units: {position: 1 cm}\n"
    "coverage: {region: {polygon: [[0, 0], [9, 0], [9, 8]], z: [0, 3]}}\n",
]
TABLES = [
    "id,label,x,y,z,length,width,height,yaw_deg,time,confidence,note\n"
    'r1,rack,6.5,10,2.25,12,1.1,4.5,0,2026-03-14T10:00:00Z,0.9,"a, b"\n'
    "p1,person,8.5,7,0.9,0.4,0.5,1.8,90,2026-03-14T10:00:01Z,0.85,true\n",
    "Stock\n\nLabel;X (ft);Y_mm;qw;qx;qy;qz;track_id;time;kg\nbox;1,5;1.234,5;1;0;0;0;7;14 March 2026 10:00 UTC;3,5\n",
]
DOCUMENTS = [
    json.dumps({"time": 1772439300.5, "rows": [
        {"id": "a", "label": "c", "x": 1.5, "y": 2, "length": 1, "facing_deg": 10, "uncertainty": 0.2, "at": [1, 2]},
        {"id": "b", "label": "c", "x": 3.5, "y": 2, "length": 1, "facing_deg": 20, "uncertainty": 0.1, "at": [3, 4]},
    ]}),
]  # fmt: skip
COMPETITION_TABLES = [
    "Id,Age,Fare,Name,Born,Paid\n1,22,7.25,Ann,2001-03-14,True\n"
    "2,,1071.5,Bo,1990-12-01,False\n3,26,-7.9,Cy,1985-06-25,True\n",
    'Prices\n\nId;Price;Note\n001;1.234,50 \u20ac;"a;b"\n002;(4,5);NA\n003;7,25;c\n',
]
KITTI = "0 4 Car 0 1 0.5 1 1 9 9 1.5 1.8 4 3 1.65 20.5 0.1\n1 4 Car 0 1 0.5 1 1 9 9 1.5 1.8 4 3 1.65 15.5 0.1\n"
MOT = [
    "1,7,568.5,478,64,172,0.9,-1,-1,-1\n3,7,606.5,481.5,53,143,0.8,-1,-1,-1\n",
    "1,1,768,478,64,172,1,1,1\n2,3,768,478,64,172,0,4,0.5\n",
]
YOLO = "0 0.3 0.56 0.04 0.17 0.9 4\n1 0.6 0.56 0.04 0.17 0.8 5\n"
COCO = {
    "images": [{"id": at, "file_name": f"dock_{at}.jpg", "width": 800, "height": 500} for at in (1, 3)],
    "annotations": [{"image_id": 1, "category_id": 1, "bbox": [284.5, 239, 32, 86], "score": 0.9, "track_id": 2}],
    "categories": [{"id": 1, "name": "person"}],
}
CLEVR = {"scenes": [{
    "image_filename": "a.png", "directions": {"behind": [-0.7, 0.6, 0]},
    "objects": [{"shape": "cube", "3d_coords": [1, 2, 0.5], "rotation": 30.5, "color": "red", "size": "large"}],
}]}  # fmt: skip
_POSE = [[0, -1, 0, 100], [1, 0, 0, 200], [0, 0, 1, 0], [0, 0, 0, 1]]
NUSCENES = {"metainfo": {"categories": {"car": 0}}, "data_list": [{
    "timestamp": 1.5e9, "ego2global": _POSE, "lidar_points": {"lidar2ego": _POSE},
    "instances": [{"bbox_3d": [10, 0, -1.5, 0.4, 0.3, 1, 0], "bbox_label_3d": 0, "velocity": [1, 0.5]}],
}]}  # fmt: skip
_BOX = {"type": "OBB", "dimensions": [2, 1, 1], "world_P_center": [1, 1.5, 0.5],
        "world_R_center": {"w": 1, "x": 0, "y": 0, "z": 0}}  # fmt: skip
_THING, _PLACE, _ROOM = (ord(letter) << 56 for letter in "OpR")
SPARK_DSG = {
    "multigraph": False,
    "nodes": [
        {"id": _THING, "layer": 2, "attributes": {"position": [1, 1, 1], "bounding_box": _BOX, "semantic_label": 5}},
        {"id": _PLACE, "layer": 3, "attributes": {"position": [0, 0, 1], "distance": 2.5}},
        {"id": _ROOM, "layer": 4, "attributes": {"position": [0, 0, 0]}},
    ],
    "edges": [{"source": _ROOM, "target": _PLACE}, {"source": _PLACE, "target": _THING}],
}
QUESTIONS = [
    "Facing the exit, the second smallest red pallet on the left, between rack A and rack B, with a box on top of it",
    "Who was not within 7 ft 6 in of forklift 1 between 09:00 and 09:01:30 on 2 March 2026, in the last 5 minutes?",
    "If I am standing by the exit and facing rack A, is the workbench to my left or right? No, I mean the 3rd one",
    "Where was worker 2 two and a half hours ago, yesterday at 9 pm, or since 2026-03-02T09:00:00+01:00?",
    "put the pallet twenty one cm to the left of the workbench closest to the middle of the room, please",
]

COMPANIONS = {
    "fixed.yaml": CAMERAS[0],
    "kept/0000.txt": KITTI,
    "calib/0000.txt": "R_rect 1 0 0 0 1 0 0 0 1\nTr_velo_cam 0 -1 0 0 0 0 -1 0 1 0 0 0\n"
    "Tr_imu_velo 1 0 0 -1 0 1 0 0 0 0 1 -0.72\n",
    "oxts/0000.txt": "".join(f"{latitude} 8.4 100 0 0 1.57{' 0' * 24}\n" for latitude in (49.0, 49.00005)),
    "tags.csv": "Tag;Type;Seen;PosX;PosY;Battery\n0417;FLT;02.03.2026 09:15:00;12400;3100;3,7\n",
    "message.jsonl": '{"header": {"stamp_ms": 1772439300000}, "detections": [{"class": "person", "at": [1, 0, 4]}]}\n',
}
"""Sound files that the damaged ones are read with."""
