"""What each network is trained to do."""

from digitcam.vision.symbols import BLANK
from digitcam_convert.framework import tf

Tensors = dict[str, tf.Tensor]
_CELLS_IN_A_LINE = 60
_SYMBOLS_IN_A_ROW = 11


def finder_loss(targets: Tensors, outputs: Tensors) -> Tensors:
    core = tf.nn.sigmoid_cross_entropy_with_logits(targets["core"], outputs["core"][..., 0]) * targets["core_weight"]
    errors = tf.abs(outputs["geometry"][..., :2] - targets["geometry"][..., :2])
    polarity = tf.nn.sigmoid_cross_entropy_with_logits(targets["geometry"][..., 2], outputs["geometry"][..., 2])
    geometry = (2 * errors[..., 0] + 1.5 * errors[..., 1] + 0.5 * polarity) * targets["geometry_weight"]
    each = tf.reduce_sum(core, (1, 2)) / _CELLS_IN_A_LINE + tf.reduce_sum(geometry, (1, 2))
    return {"loss": tf.reduce_mean(each)}


def recogniser_loss(targets: Tensors, outputs: Tensors) -> Tensors:
    """CTC, with each symbol held to the columns where it is written, so that its box can be read off there."""
    logits, layout = outputs["logits"][:, 0], outputs["layout"][:, 0]
    rows, columns = logits.shape[:2]
    # TensorFlow's CTC refuses an empty text, so such a row gets a stand-in, whose loss is then left out.
    is_symbol = targets["text"] != BLANK
    where = tf.where(is_symbol | (tf.range(columns) == 0))
    text = tf.SparseTensor(where, tf.gather_nd(targets["text"], where) % BLANK, targets["text"].shape)
    ctc = tf.compat.v1.nn.ctc_loss(
        text, logits, [columns] * rows, time_major=False, ignore_longer_outputs_than_inputs=True
    )
    ctc *= tf.cast(is_symbol[:, 0], tf.float32)
    allowed = tf.nn.softmax(logits) * targets["allowed"]
    stray = -tf.math.log(tf.reduce_sum(allowed, -1) + 1e-6)
    # Smooth near zero, or the pull of boxes that are as good as they can be drowns that of the last misread symbols.
    box = tf.reduce_mean(tf.sqrt(tf.square(layout[..., :4] - targets["layout"][..., :4]) + 0.01) - 0.1, -1)
    start = tf.nn.sigmoid_cross_entropy_with_logits(targets["layout"][..., 4], layout[..., 4])
    placed = (0.5 * box + 0.7 * start) * targets["layout_weight"]
    # Logits that stay small keep more of int8's 256 levels for the close calls.
    spread = 2e-5 * tf.reduce_sum(tf.square(tf.nn.relu(tf.abs(logits) - 8)))
    given_nearby = tf.nn.max_pool1d(allowed[..., :BLANK], 3, 1, "SAME")
    missed = -tf.math.log(given_nearby + 1e-6) * targets["middles"]
    total = tf.reduce_sum(ctc) + 0.15 * tf.reduce_sum(stray) + tf.reduce_sum(placed) + spread
    return {"loss": total / (rows * _SYMBOLS_IN_A_ROW), "misreading": tf.maximum(stray, tf.reduce_max(missed, -1))}
