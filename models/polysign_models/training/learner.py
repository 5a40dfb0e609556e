"""The loop that every model is trained by: schedule, weight averaging, checkpoints and several machines."""

import copy
import math
import time
from collections.abc import Callable
from typing import Generic, TypeVar

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, distributed, nn

from polysign_models.training.config import Run
from polysign_models.training.optimiser import Optimiser, gradient

CHECKPOINT_SECONDS = 120
Model = TypeVar("Model", bound=nn.Module)


def rank_and_world() -> tuple[int, int]:
    """Which of how many processes this is, under `torchrun`."""
    return (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)


class Learner(Generic[Model]):
    """`draw_loss` draws a batch with PyTorch's generator, and gives this process's part of its mean loss."""

    def __init__(self, model: Model, run: Run, draw_loss: Callable[[], Tensor], graphed: bool = False) -> None:
        torch.backends.cuda.matmul.allow_tf32 = True
        # Attention to distant ticks underflows, and a CPU is very slow on such numbers.
        torch.set_flush_denormal(True)
        self.model, self.run, self.draw_loss = model, run, draw_loss
        self.device = next(model.parameters()).device
        self.average = copy.deepcopy(model).eval().requires_grad_(False)
        self.optimiser = Optimiser(model, run, self.device)
        self.loss = torch.zeros((), device=self.device)
        self.done = torch.zeros((), dtype=torch.long)
        # The best score so far, and how many scores have come since.
        self.best, self.stale = torch.tensor(-math.inf), torch.zeros((), dtype=torch.long)

        # At a rate of zero this changes no weight, and it creates the optimiser's state.
        self.graph: torch.cuda.CUDAGraph | None = None
        self.learn()
        if graphed and self.device.type == "cuda":
            # The model is so small that launching its kernels one by one takes longer than running them.
            self.graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graph, stream=torch.cuda.current_stream()):
                self.learn()

    def learn(self) -> None:
        loss = self.draw_loss()
        self.model.zero_grad()
        loss.backward()
        parameters = [parameter for parameter in self.model.parameters() if parameter.requires_grad]
        for parameter in parameters:
            parameter.grad = gradient(parameter)
        if distributed.is_initialized():
            summed = nn.utils.parameters_to_vector(map(gradient, parameters))
            distributed.all_reduce(summed)
            nn.utils.vector_to_parameters(summed, map(gradient, parameters))
        nn.utils.clip_grad_norm_(parameters, 5, foreach=True)
        self.optimiser.step()
        with torch.no_grad():
            pull = 1 / max(1, self.run.averaging * self.run.steps)
            torch._foreach_lerp_(list(self.average.parameters()), list(self.model.parameters()), pull)
            for kept, fresh in zip(self.average.buffers(), self.model.buffers(), strict=True):
                kept.copy_(fresh)
            self.loss.lerp_(loss, 0.02)

    def step(self) -> None:
        self.done += 1
        progress = int(self.done) / self.run.steps
        shape = min(progress / 0.03, 0.03 + 0.97 * (1 + math.cos(math.pi * progress)) / 2)
        self.optimiser.rate.fill_(self.run.learning_rate * shape)
        if self.graph is None:
            self.learn()
        else:
            self.graph.replay()

    def state(self) -> dict[str, Tensor]:
        models = [*self.model.state_dict().values(), *self.average.state_dict().values()]
        tensors = [self.done, self.best, self.stale, *models, *self.optimiser.state()]
        return {str(index): tensor.detach() for index, tensor in enumerate(tensors)}

    def save_checkpoint(self) -> None:
        partial = self.run.checkpoint.with_suffix(".partial")
        save_file(self.state(), partial)
        partial.replace(self.run.checkpoint)

    def resume(self) -> None:
        saved = load_file(self.run.checkpoint)
        for name, tensor in self.state().items():
            tensor.copy_(saved[name])
        torch.manual_seed(self.run.seed + int(self.done))

    def is_better(self, score: float) -> bool:
        self.stale.copy_(self.stale + 1 if score <= self.best else torch.tensor(0))
        self.best.clamp_(min=score)
        return not self.stale

    def fit(self, score: Callable[[Model], float] | None = None, every: int = 0, patience: int = 0) -> None:
        """Runs the steps that are left, and writes the averaged weights. An interrupted run resumes.

        With `score`, taken `every` so many steps, the best weights are written instead, and training stops once
        `patience` scores in a row were no better.
        """
        run, leads = self.run, rank_and_world()[0] == 0
        best_so_far = run.weights.with_suffix(".best")
        run.weights.parent.mkdir(parents=True, exist_ok=True)
        if run.checkpoint.exists():
            self.resume()
        saved = time.monotonic()
        while self.done < run.steps and not (score and self.stale >= patience):
            self.step()
            news = ""
            if self.done == run.steps or (score and self.done % every == 0):
                figure = score(self.average) if score else 0
                news = f", score {figure:.2f}" if score else ""
                if self.is_better(figure) and leads:
                    save_file(halved(self.average), best_so_far)
            if leads and (news or time.monotonic() - saved > CHECKPOINT_SECONDS):
                self.save_checkpoint()
                saved = time.monotonic()
                print(f"{run.name}: step {self.done} of {run.steps}, loss {self.loss:.3f}{news}", flush=True)
        if leads:
            best_so_far.replace(run.weights)
            run.checkpoint.unlink(missing_ok=True)


def halved(model: nn.Module) -> dict[str, Tensor]:
    return {
        name: values.half() if values.is_floating_point() else values for name, values in model.state_dict().items()
    }
