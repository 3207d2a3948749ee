"""Learning the user's samples, while on rendered ones each network is held to its own old answers."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from digitcam.vision.symbols import BLANK
from digitcam_convert.framework import keras, tf
from digitcam_train.data.finder_batches import Batch, finder_batches
from digitcam_train.data.material import Material
from digitcam_train.data.strip_batches import StripBatches
from digitcam_train.finetune.examples import Variations, view_batches
from digitcam_train.finetune.schedule import Schedule
from digitcam_train.learner import Learner, Loss
from digitcam_train.reader.losses import Tensors, finder_loss, recogniser_loss
from digitcam_train.scenes.textures import Rng

AVERAGED_STEPS = 30
Drift = Callable[[Tensors, Tensors], tf.Tensor]
"""From a network's old outputs and its new ones to how far they are apart, on the scale of its loss."""


class Tuner:
    """Changes a line network in place."""

    def __init__(
        self, network: keras.Model, schedule: Schedule, material: Material, rng: Rng, on_step: Callable[[], object]
    ) -> None:
        self._schedule, self._rng, self._on_step, self._done = schedule, rng, on_step, 0
        self.networks = finder, recogniser = [network.get_layer(name) for name in ("finder", "recogniser")]
        steps, replayed = schedule.steps, schedule.batch - schedule.own
        self._finder = _Student(finder, finder_loss, _finder_drift, schedule.finder_rate, steps // 2, schedule)
        drift = partial(_strip_drift, odds_hold=schedule.odds_hold)
        self._recogniser = _Student(recogniser, recogniser_loss, drift, schedule.recogniser_rate, steps, schedule)
        self._strips = StripBatches(material.strips(rng, 5 * steps), replayed, rng)
        # The user's views are all landscape, and a batch has one shape.
        frames = [own for own in material.frames(rng, steps) if own.image.shape[0] <= own.image.shape[1]]
        self._frames = finder_batches(frames, np.ones(len(frames)), replayed, rng)

    def learn(self, variations: Sequence[Variations], until_step: int) -> None:
        """A network for which the samples have nothing is left as it is."""
        strips, views = [s for v in variations for s in v.strips], [s for v in variations for s in v.views]
        rows = StripBatches(strips, self._schedule.own, self._rng)
        frames = view_batches(views, self._schedule.own, self._rng)
        while self._done < until_step:
            if strips:
                rows.replay_misread(self._recogniser.learn(next(rows), next(self._strips)[0])["misreading"])
            if views and self._done % 2:
                self._finder.learn(next(frames), next(self._frames)[0])
            self._done += 1
            self._on_step()


class _Student:
    """Distillation keeps all that the base learned, even from data that is not at hand here, such as real rooms."""

    def __init__(
        self, network: keras.Model, loss: Loss, drift: Drift, rate: float, steps: int, schedule: Schedule
    ) -> None:
        def both(targets: dict[str, Tensors], outputs: Tensors) -> Tensors:
            results = loss(targets["own"], {name: part[: schedule.own] for name, part in outputs.items()})
            moved = drift(targets["old"], {name: part[schedule.own :] for name, part in outputs.items()})
            share = schedule.own / schedule.batch
            return results | {"loss": share * results["loss"] + (1 - share) * schedule.hold * moved}

        teacher = keras.models.clone_model(network)
        teacher.set_weights(network.get_weights())
        self._teach = tf.function(lambda pixels: teacher(tf.cast(pixels, tf.float32) / 255), autograph=False)
        # These batches are not typical, so they must not move batch norm's statistics. The learner copies the setting.
        norms = [layer for layer in network.layers if isinstance(layer, keras.layers.BatchNormalization)]
        for layer in norms:
            layer.trainable = False
        rates = keras.optimizers.schedules.CosineDecay(0.0, steps, warmup_target=rate, warmup_steps=steps // 10)
        self._learner = Learner(network, keras.optimizers.Adam(rates, global_clipnorm=5), both, AVERAGED_STEPS)
        for layer in norms:
            layer.trainable = True

    def learn(self, own: Batch, replayed: np.ndarray) -> dict[str, np.ndarray]:
        return self._learner.learn(np.concatenate([own[0], replayed]), {"own": own[1], "old": self._teach(replayed)})


def _finder_drift(old: Tensors, new: Tensors) -> tf.Tensor:
    core = tf.sigmoid(old["core"])
    weight = tf.nn.max_pool2d(core, 2, 2, "VALID")[..., 0]
    targets = {
        "core": core[..., 0],
        "core_weight": 1.0,
        "geometry": tf.concat([old["geometry"][..., :2], tf.sigmoid(old["geometry"][..., 2:])], -1),
        "geometry_weight": weight / (1 + tf.reduce_sum(weight, (1, 2), keepdims=True)),
    }
    # Cross-entropy hardly minds 0.999 falling to 0.99, but a lone digit is believed by its odds.
    odds = tf.reduce_sum(core * tf.square(new["core"] - old["core"]), (1, 2, 3)) / (1 + tf.reduce_sum(core, (1, 2, 3)))
    return finder_loss(targets, new)["loss"] + tf.reduce_mean(odds)


def _strip_drift(old: Tensors, new: Tensors, odds_hold: float) -> tf.Tensor:
    """For each symbol."""
    chances = tf.nn.softmax(old["logits"])
    presence = 1 - chances[..., BLANK]
    votes = tf.nn.softmax_cross_entropy_with_logits(chances, new["logits"])
    boxes = tf.reduce_mean(tf.abs(new["layout"][..., :4] - old["layout"][..., :4]), -1)
    starts = tf.nn.sigmoid_cross_entropy_with_logits(tf.sigmoid(old["layout"][..., 4]), new["layout"][..., 4])
    answer = tf.one_hot(tf.argmax(chances, -1), BLANK + 1)
    odds = tf.square(_log_odds(answer, new["logits"]) - _log_odds(answer, old["logits"]))
    return tf.reduce_sum(votes + presence * (0.5 * (boxes + starts) + odds_hold * odds)) / (1 + tf.reduce_sum(presence))


def _log_odds(one_hot: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(one_hot * logits, -1) - tf.reduce_logsumexp(logits - 1e4 * one_hot, -1)
