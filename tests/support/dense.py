"""The textbook algorithms, with dense vectors, replayed on recorded transitions."""

import numpy as np


def rows(transitions):
    data = transitions
    return zip(
        data.observation, data.action, data.reward, data.next_observation, data.terminal, data.truncated, strict=True
    )


def mark(e, phi, action, traces):
    if traces == "clearing":
        e[:, phi > 0] = 0
    e[action] = e[action] + phi if traces == "accumulating" else np.where(phi > 0, 1, e[action])


def control(transitions, phi, shape, alpha, gamma, lambda_, traces, watkins):
    """Sarsa(λ) or Watkins's Q(λ). Every episode must end, since a′ is read from the next row."""
    theta, e = np.zeros(shape), np.zeros(shape)
    for t, (s, a, r, s_next, terminal, _) in enumerate(rows(transitions)):
        q_next = np.zeros(len(theta)) if terminal else theta @ phi(s_next)
        a_next = 0 if terminal else transitions.action[t + 1]
        delta = r + gamma * (q_next.max() if watkins else q_next[a_next]) - theta[a] @ phi(s)
        mark(e, phi(s), a, traces)
        theta += alpha * delta * e
        explored = watkins and q_next[a_next] < q_next.max() - 1e-9
        e *= 0 if terminal or explored else gamma * lambda_
    return theta


def td_lambda(transitions, phi, size, alpha, gamma, lambda_):
    theta, e = np.zeros(size), np.zeros(size)
    for s, _, r, s_next, terminal, truncated in rows(transitions):
        e += phi(s)
        theta += alpha * (r + (0 if terminal else gamma * theta @ phi(s_next)) - theta @ phi(s)) * e
        e *= 0 if terminal or truncated else gamma * lambda_
    return theta


def recognizer(transitions, phi, size, c, beta, g, lambda_, alpha, mu_alpha, traces, cut=np.inf, cap=np.inf):
    """Returns the incremental θ, the least-squares θ, and w."""
    theta, w, a_matrix, b = np.zeros(size), np.zeros(size), np.zeros((size, size)), np.zeros(size)
    fresh = True
    for s, a, r, s_next, terminal, truncated in rows(transitions):
        x, x_next = phi(s), phi(s_next)
        if fresh:
            k = g(s)
            e = k * x
        gamma = 0 if terminal else 1 - beta(s_next)
        mu = 1 / (1 + np.exp(-w @ x))
        rho = c(s, a) / mu
        theta += min(alpha, cap * mu / e.sum()) * rho * (r + gamma * theta @ x_next - theta @ x) * e
        a_matrix += rho * np.outer(e, x - gamma * x_next)
        b += rho * r * e
        k = rho * gamma * k + g(s_next) if traces in ("published", "emphatic") else g(s_next)
        emphasis = lambda_ * g(s_next) + (1 - lambda_) * k if traces == "emphatic" else k
        e = lambda_ * (min(1, rho) if traces == "truncated" else rho) * gamma * e + emphasis * x_next
        w += mu_alpha * (c(s, a) - mu) * x
        fresh = terminal or truncated or k > cut
    return theta, np.linalg.solve(a_matrix + 1e-3 * np.eye(size), b), w
