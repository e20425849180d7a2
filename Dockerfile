FROM python:3.12-slim

# Build with --build-arg EXTRAS='[ocr]' to read scans, and with
# --build-arg PACKAGES='libreoffice-writer libreoffice-impress' to read .doc and .ppt.
ARG EXTRAS=""
ARG PACKAGES=""
# The fonts let PDFium draw text that a PDF does not embed, for pages and to tell if it is hidden.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 fonts-noto-cjk \
        ${EXTRAS:+libgl1 libglib2.0-0} ${PACKAGES} \
    && rm -rf /var/lib/apt/lists/*

# For a mirror: --build-arg PIP_INDEX_URL=...
ARG PIP_INDEX_URL
COPY . /usr/src/mulu
RUN pip install --no-cache-dir --constraint /usr/src/mulu/constraints.txt "/usr/src/mulu${EXTRAS}" \
    && useradd --create-home --uid 10001 mulu \
    && install --directory --owner mulu /data /cache

USER mulu
WORKDIR /home/mulu
ENV MULU_DATA_DIR=/data MULU_CACHE_DIR=/cache HF_HOME=/cache/huggingface
VOLUME ["/data", "/cache"]
EXPOSE 8090
HEALTHCHECK --start-period=120s CMD ["python", "/usr/src/mulu/infra/healthcheck.py"]
ENTRYPOINT ["mulu"]
CMD ["serve", "--host", "0.0.0.0"]
