# In this folder: micromamba create -f environment.yml, and in the new environment: asrlib chapter --generate
# Ranges, because conda-forge lags behind PyPI.
name: asrlib
channels: [conda-forge]
dependencies:
  - python>=3.11,<3.14
  - pytorch>=2.10 # with CUDA where a driver is found; pytorch-cpu is smaller
  - transformers>=5.4,<6
  - huggingface_hub>=1.24
  - accelerate>=1.13
  - safetensors>=0.8
  - datasets>=4
  - pandas>=3
  - pyarrow>=21
  - protobuf>=4
  - sentencepiece>=0.2
  - scipy>=1.14
  - jupyterlab>=4
  - pip
  - pip:
      - --editable .
