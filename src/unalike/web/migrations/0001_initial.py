import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import unalike.web.fields
import unalike.web.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Control",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("state", models.CharField(default="open", max_length=10)),
                ("target", models.PositiveIntegerField(null=True)),
                ("wrong_passwords", models.PositiveIntegerField(default=0)),
                ("counting_since", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="FrozenDesign",
            fields=[
                ("id", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("design", unalike.web.fields.JsonText()),
                ("codebook", unalike.web.fields.JsonText()),
                ("step_code", unalike.web.fields.JsonText()),
                ("catalog", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=unalike.web.models.new_participant_id,
                        max_length=20,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        default=unalike.web.models.new_token, max_length=40, unique=True
                    ),
                ),
                ("cohort", models.CharField(db_index=True, max_length=60)),
                ("seed", models.BigIntegerField()),
                ("conditions", unalike.web.fields.JsonText(default=dict)),
                ("position", models.PositiveIntegerField(default=0)),
                ("status", models.CharField(default="unfinished", max_length=20)),
                ("failed_checks", models.PositiveIntegerField(default=0)),
                ("excluded", models.BooleanField(default=False)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "design",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="web.frozendesign"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="web.participant",
                    ),
                ),
                ("cohort", models.CharField(max_length=60)),
                ("recruitment_id", models.CharField(max_length=200)),
                ("parameters", unalike.web.fields.JsonText(default=dict)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("cohort", "recruitment_id"), name="one_place_each"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ShownPage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("token", models.CharField(default=unalike.web.models.new_token, max_length=40)),
                ("step", models.CharField(max_length=60)),
                ("step_type", models.CharField(max_length=60)),
                ("number", models.PositiveIntegerField()),
                ("shown_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("answered_at", models.DateTimeField(null=True)),
                ("active_seconds", models.FloatField(null=True)),
                ("content", unalike.web.fields.JsonText()),
                ("answers", unalike.web.fields.JsonText(default=list)),
                ("lists", unalike.web.fields.JsonText()),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="web.participant",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("participant", "position"), name="one_page_each"
                    )
                ],
            },
        ),
    ]
