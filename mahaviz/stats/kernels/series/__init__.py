"""Kernels that walk along rows in time order. A change here recompiles no other kernel."""
