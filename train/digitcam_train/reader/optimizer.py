"""Muon, for convolutions."""

from typing import Any

from digitcam_convert.framework import keras, tf

PEAK_RATE = 2.5e-3
GOING_ON_RATE = 1.4e-3
"""Lower, so that a trained model keeps more of what it knows."""
_WARM_UP_STEPS = 100
_DECAY_SHARE = 0.7


def optimizer(steps: int, peak_rate: float = PEAK_RATE) -> keras.Optimizer:
    return ConvolutionMuon(_Trapezoid(steps, peak_rate), weight_decay=0.05, adam_weight_decay=0.0, global_clipnorm=5)


class ConvolutionMuon(keras.optimizers.Muon):
    """Keras gives Muon only matrices. A kernel is one too, with a column for each filter."""

    def _should_use_adamw(self, variable: keras.Variable) -> bool:
        return len(variable.shape) != 4 or "_head" in variable.path

    def zeropower_via_newtonschulz5(self, x: tf.Tensor, steps: int) -> tf.Tensor:
        matrix = super().zeropower_via_newtonschulz5(tf.reshape(x, (-1, x.shape[-1])), steps)
        return tf.reshape(super().lr_adjust(matrix), x.shape)

    def lr_adjust(self, x: tf.Tensor) -> tf.Tensor:
        return x  # Done above, while the update is still a matrix.


class _Trapezoid(keras.optimizers.schedules.LearningRateSchedule):
    def __init__(self, steps: int, peak: float) -> None:
        self._steps, self._peak = steps, peak

    def __call__(self, step: Any) -> tf.Tensor:
        step = tf.cast(step, tf.float32)
        rising = (step + 1) / min(_WARM_UP_STEPS, 1 + self._steps / 10)
        falling = (self._steps - step) / (_DECAY_SHARE * self._steps)
        return self._peak * tf.clip_by_value(tf.minimum(rising, falling), 0, 1)
