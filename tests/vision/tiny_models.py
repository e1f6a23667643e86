"""Models of the real classes, too small to see anything, saved as the Hub's are."""

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers


def depth_anything(folder, kind):
    """It says 10 m everywhere: its last layer is 0, and a metric head gives the sigmoid of that times 20 m."""
    backbone = hf.Dinov2Config(
        hidden_size=8, num_hidden_layers=4, num_attention_heads=1, image_size=56, out_indices=[1, 2, 3, 4],
        reshape_hidden_states=False,
    )  # fmt: skip
    config = hf.DepthAnythingConfig(
        backbone_config=backbone, reassemble_hidden_size=8, neck_hidden_sizes=[4] * 4, fusion_hidden_size=4,
        head_hidden_size=4, depth_estimation_type=kind, max_depth=20,
    )  # fmt: skip
    model = hf.DepthAnythingForDepthEstimation(config)
    torch.nn.init.zeros_(model.head.conv3.weight)
    model.save_pretrained(folder)
    hf.DPTImageProcessor(size={"height": 56, "width": 56}).save_pretrained(folder)
    return str(folder)


def florence(folder, image, label, box):
    """It is taught one answer, so that generating and decoding run as they do with real weights."""
    places = [f"<loc_{round(999 * value / side)}>" for value, side in zip(box, image.size * 2, strict=True)]
    words = {word: number for number, word in enumerate(["<s>", "<pad>", "</s>", "<unk>", label])}
    core = Tokenizer(models.WordLevel(words, unk_token="<unk>"))
    core.pre_tokenizer, core.decoder = pre_tokenizers.Whitespace(), decoders.Fuse()
    tokenizer = hf.PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", pad_token="<pad>", eos_token="</s>", unk_token="<unk>",
        extra_special_tokens={"image_token": "<image>"},
    )  # fmt: skip
    tokenizer.add_tokens(places, special_tokens=True)
    resizing = hf.CLIPImageProcessor(size={"height": 32, "width": 32}, do_center_crop=False)
    resizing.image_seq_length = 2
    tasks = {"description_with_bboxes": {}, "description_with_bboxes_or_polygons": {}}
    processor = hf.Florence2Processor(resizing, tokenizer, post_processor_config=tasks)
    small = {"layers": 1, "attention_heads": 1, "ffn_dim": 32}
    text = {f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in small.items()}
    text |= {"model_type": "bart", "d_model": 32, "vocab_size": len(tokenizer), "max_position_embeddings": 32}
    vision = dict.fromkeys(("depths", "num_heads", "num_groups"), (1,) * 4) | {
        "embed_dim": [4] * 4,
        "projection_dim": 32,
    }
    config = hf.Florence2Config(text_config=text, vision_config=vision, image_token_id=tokenizer.image_token_id)
    torch.manual_seed(0)
    model = hf.Florence2ForConditionalGeneration(config).eval()
    asked = processor(text=[f"<OPEN_VOCABULARY_DETECTION>{label}"], images=[image], return_tensors="pt")
    answer = torch.tensor([tokenizer.convert_tokens_to_ids(["<s>", label, *places, "</s>"])])
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(40):
        logits = model(**asked, decoder_input_ids=answer.roll(1, dims=1)).logits
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits[0], answer[0]).backward()
        optimiser.step()
    model.generation_config.update(decoder_start_token_id=2, bos_token_id=0, pad_token_id=1, eos_token_id=2)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)
