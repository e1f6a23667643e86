# What labels mean. docs/labels.md describes the keys, and how a world extends them.
# Sizes and top speeds are round figures for the usual case, in metres and metres a second.

# People are tracked as points and rules measure from that point, so they have no usual size.
person: {synonyms: [human, pedestrian], may_be: [man, woman, child], moves: true, top_speed: 2.5}
worker: {parent: person, synonyms: [employee, staff, staff member], may_be: [man, woman, driver, operator]}
driver: {parent: person, may_be: [man, woman, worker, operator]}
operator: {parent: person, may_be: [man, woman, worker, driver]}
picker: {parent: worker}
supervisor: {parent: worker}
visitor: {parent: person, synonyms: [guest]}
customer: {parent: person, synonyms: [shopper]}
man: {parent: person, may_be: [worker, driver, operator, visitor, customer, cyclist]}
woman: {parent: person, may_be: [worker, driver, operator, visitor, customer, cyclist]}
child: {parent: person, may_be: [visitor, customer, cyclist]}
cyclist: {parent: person, top_speed: 10}

vehicle: {moves: true, top_speed: 15, size: [4.5, 1.8, 1.6]}
forklift:
  parent: vehicle
  synonyms: [fork lift, forklift truck, fork lift truck, fork truck, lift truck]
  top_speed: 5
  size: [2.5, 1.2, 2.2]
reach truck: {parent: forklift}
order picker: {parent: forklift}
tugger: {parent: vehicle, synonyms: [tow tractor], top_speed: 4, size: [2, 1, 1.5]}
car: {parent: vehicle, synonyms: [automobile], size: [4.1, 1.65, 1.5]}
van: {parent: vehicle, size: [4.8, 1.85, 2.05]}
truck: {parent: vehicle, synonyms: [lorry], size: [8, 2.5, 3.3]}
bus: {parent: vehicle, size: [12, 2.5, 3.2]}
tram: {parent: vehicle, size: [20, 2.5, 3.4]}
motorcycle: {parent: vehicle, synonyms: [motorbike], size: [2.1, 0.8, 1.2]}
robot: {moves: true, top_speed: 2, size: [0.8, 0.6, 1]}
mobile robot: {parent: robot, synonyms: [amr, agv]}
drone: {parent: robot, top_speed: 15, size: [0.4, 0.4, 0.2]}
animal: {moves: true, top_speed: 8}
dog: {parent: animal}
cat: {parent: animal}

pallet: {synonyms: [skid], size: [1.2, 1, 0.15]}
pallet jack: {synonyms: [pallet truck], size: [1.6, 0.6, 1.2]}
hand truck: {synonyms: [sack truck]}
cart: {synonyms: [trolley]}
bicycle: {synonyms: [bike]}
rack: {synonyms: [racking], size: [2.7, 1.1, 4]}
pallet rack: {parent: rack}
coat rack: {synonyms: [coat hanger, coat stand]}
dish rack: {}
shelf: {synonyms: [shelving]}
bookshelf: {synonyms: [bookcase, book shelf]}
box: {synonyms: [carton]}
crate: {}
tote: {}
drum: {synonyms: [barrel]}
tank: {}
container: {}
load: {}
conveyor: {synonyms: [conveyor belt]}
workbench: {synonyms: [work bench], size: [1.8, 0.8, 0.9]}
machine: {}
ladder: {}
charger: {synonyms: [charging station]}
barrier: {}
guard rail: {parent: barrier, synonyms: [guardrail]}
fire barrier: {parent: barrier}
fence: {parent: barrier}
bollard: {}
cone: {synonyms: [traffic cone]}
cylinder: {synonyms: [gas cylinder, gas bottle]}
oxygen cylinder: {parent: cylinder}
fuel gas cylinder: {parent: cylinder}
acetylene cylinder: {parent: fuel gas cylinder}
propane cylinder: {parent: fuel gas cylinder}
fire extinguisher: {synonyms: [extinguisher]}
sprinkler: {synonyms: [sprinkler head]}
electrical panel: {synonyms: [breaker panel, breaker box, fuse box, switchboard]}
first aid kit: {}
eyewash station: {synonyms: [eye wash station]}
hard hat: {synonyms: [helmet]}
sign: {}
bus stop: {}
tram stop: {}
pedestrian crossing: {synonyms: [crosswalk, zebra crossing]}
camera: {}

wall: {}
floor: {}
ceiling: {}
column: {synonyms: [pillar]}
beam: {}
pipe: {}
duct: {}
stair: {synonyms: [staircase, stairway]}
window: {}
door: {}
cabinet door: {}
exit: {synonyms: [emergency exit, fire exit, exit door]}
dock door: {parent: door, synonyms: [loading dock door]}

chair: {}
armchair: {parent: chair, synonyms: [arm chair]}
stool: {}
bench: {}
sofa: {synonyms: [couch]}
table: {}
desk: {}
counter: {synonyms: [countertop, worktop]}
bed: {}
nightstand: {synonyms: [night stand, bedside table]}
cabinet: {synonyms: [cupboard]}
dresser: {}
wardrobe: {}
lamp: {}
picture: {}
mirror: {}
curtain: {}
pillow: {}
towel: {}
plant: {synonyms: [potted plant, houseplant]}
trash can: {synonyms: [trashcan, garbage can, trash bin, garbage bin, rubbish bin, waste bin, wastebasket]}
refrigerator: {synonyms: [fridge]}
stove: {synonyms: [cooker]}
oven: {}
microwave: {synonyms: [microwave oven]}
dishwasher: {}
washing machine: {synonyms: [washer]}
sink: {}
toilet: {}
bathtub: {synonyms: [tub, bath tub]}
tv: {synonyms: [television]}
monitor: {}
keyboard: {}
laptop: {}
printer: {}
telephone: {synonyms: [phone]}
backpack: {synonyms: [rucksack]}
bag: {}
book: {}
bottle: {}
cup: {}
mug: {parent: cup}
stuffed animal: {}
bowl: {}
hot dog: {}
