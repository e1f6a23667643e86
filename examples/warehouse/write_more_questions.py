"""Writes more_questions.jsonl: other wordings and traps, written after the parser. Model-written and model-labelled."""

from brute_force import by_distance, every, gap, inside, row, travelled, within
from write_questions import EXITS, FOOT, FORKLIFTS, MISSES, PALLETS, write

QUESTIONS: dict[str, dict[str, object]] = {
    "count": {
        "Can you tell me how many racks we've got?": 4,
        "What's the pallet count?": len(PALLETS),
        "how many workers are on shift": len(every("worker") + every("supervisor")),
        "How many undamaged pallets are left?": len(every("pallet", damaged=False)),
        "How many people are wearing both a hard hat and a vest?": 6,
        "How many people are missing a hard hat or a vest?": 2,
        "how many pallets are damaged or empty": sum(
            row(each)["damaged"] or not within("box", 0, each) for each in PALLETS
        ),
        "How many boxes are on damaged pallets?": len(within("box", 0, *every("pallet", damaged=True))),
        "How many pallets have no boxes on them?": sum(not within("box", 0, each) for each in PALLETS),
        "What percentage of the pallets are damaged?": 100 * len(every("pallet", damaged=True)) / len(PALLETS),
        "How many racks are taller than 4 m?": 4,
        "How many vehicles are in the warehouse?": 2,
        "How many people are not drivers?": 6,
        "how many pallets are between 2 and 5 m from exit 1": sum(2 <= gap(each, "exit-1") <= 5 for each in PALLETS),
        "Count the pallets within 3 m of exit 1 or exit 2": len(within("pallet", 3, *EXITS)),
        "How many pallets are within 3m of the exits?": len(within("pallet", 3, *EXITS)),
        "How many pallets are there in the dock that are damaged?": sum(
            row(each)["damaged"] for each in inside("pallet", "dock")
        ),
        "How many people are within 3 m of a moving forklift?": len(within("person", 3, "forklift-1")),
        "How many objects are within 1 m of the charger?": 0,
        "How many people other than the drivers are within 3 m of a forklift?": 1,
    },
    "distance": {
        "What is the distance from forklift-1 to forklift-2?": gap(*FORKLIFTS),
        "how far's the ladder from rack d": gap("ladder-1", "rack-d"),
        "How many feet is it from the charger to the panel?": gap("charger-1", "panel-1") / FOOT,
        "dist between worker 1 and worker 4": gap("worker-1", "worker-4"),
        "How far is it to the nearest exit from the cage's red drum?": gap("drum-3", "exit-2"),
        "How far is the closest pallet to exit 1?": gap("pallet-1", "exit-1"),
        "What's the distance between worker-3 and the nearest forklift?": gap("worker-3", "forklift-1"),
        "How far did worker 3 walk in feet?": travelled("worker-3") / FOOT,
    },
    "which": {
        "What's the closest thing to the ladder?": "pallet-2",
        "What is the nearest exit to the supervisor?": "exit-2",
        "Who's nearest to exit 2?": by_distance("person", "exit-2")[0],
        "Which 3 pallets are closest to dock door 3?": by_distance("pallet", "dock-door-3")[:3],
        "Which is the lightest pallet with paint?": min(
            every("pallet", goods="paint"), key=lambda each: row(each)["weight_kg"]
        ),
        "Which dock doors are closed?": ["dock-door-1", "dock-door-3"],
        "Which workers are in packing?": inside("worker", "packing"),
        "Who is the driver of forklift 1?": "driver-1",
        "Give me a list of the exits": EXITS,
        "What's within 2 m of exit 1?": ["box-1", "extinguisher-1", "pallet-1"],
        "Which forklift is moving?": "forklift-1",
        "Which people are near workbench 1?": within("person", 2.5, "workbench-1"),
        "what's in the cage": ["drum-1", "drum-2", "drum-3", "supervisor-1"],
    },
    "yes or no": {
        "Is the exit blocked?": True,
        "Is anything blocking exit 2?": False,
        "Is the electrical panel accessible?": True,
        "Are there more than 40 pallets?": True,
        "Are there more pallets than boxes?": len(PALLETS) > len(every("box")),
        "Is there more than one forklift?": True,
        "Is nobody in the cage?": False,
        "Are both forklifts moving?": False,
        "Is every pallet within 50 m of an exit?": True,
        "Does every workbench have a fire extinguisher within 5 m?": False,
        "Is worker 4 in the cage?": False,
        "Is worker 1 closer to exit 2 than to exit 1?": True,
        "Is pallet 1 the closest pallet to exit 1?": True,
        "Is the red drum flammable?": True,
        "Is the ladder taller than 2 m?": True,
        "Is forklift 1 going faster than 3 km/h?": True,
        "Isn't dock door 2 open?": True,
        "Is worker 1 a visitor?": False,
        "Is it safe?": False,
        "Is the dock safe?": True,
        "Is anyone in the cage without a hard hat?": False,
    },
    "history": {
        "Did anyone get within 2 m of forklift 1 today?": True,
        "Was worker 1 ever within 3 m of a forklift?": False,
        "Has the visitor been too close to a forklift?": True,
        "How many times was worker 3 too close to a forklift?": sum(miss[0] == "worker-3" for miss in MISSES),
        "How many incidents did worker 3 have?": 2,
        "Were there any speeding incidents this morning?": True,
        "Who wasn't wearing a hard hat today?": ["visitor-1", "worker-2"],
        "Was everyone wearing a hard hat today?": False,
        "When did worker 4 leave the cage?": {"includes": "09:01:04"},
        "When did the supervisor enter the cage?": {"includes": "09:00:30"},
        "Which forklift was fastest today?": "forklift-2",
        "Were there any violations at 09:00:12?": True,
        "Did forklift 1 go faster than 8 km/h?": False,
        "How many near misses were there after 09:01:30?": 2,
    },
    "cannot tell": dict.fromkeys(
        [
            "How many pallets fit in rack A?",
            "How many pallets were shipped yesterday?",
            "How long does it take to walk from the cage to exit 1?",
            "What's the walking distance from worker 3 to exit 1?",
            "Is forklift 1 going to hit worker 3?",
            "How many hours has forklift 2 run?",
            "Who put pallet 1 there?",
            "What is the temperature in the cage?",
            "Is rack A overloaded?",
            "Should worker 3 move?",
            "How many cables are on the floor?",
            "How many people are in the office?",
            "Is the forklift charged?",
            "hello",
        ]
    ),
}

if __name__ == "__main__":
    write("more_questions.jsonl", QUESTIONS)
